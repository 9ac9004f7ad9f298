#include "predict.hpp"

#include <map>

namespace cli {

namespace {

/// `profiles` has one for each launch.
Times predict(const Trace& trace, std::span<const sf::Profile* const> profiles) {
  const auto has_link = [](const sf::Profile* profile) { return profile->upload_bandwidth > 0; };
  Times times;
  for (std::size_t index = 0; index < profiles.size(); ++index) {
    times.run += 1e3 * sf::predict_run(trace.launches[index].work, *profiles[index]);
  }
  if (const auto first = std::ranges::find_if(profiles, has_link); first != profiles.end()) {
    times.upload = 1e3 * sf::predict_upload(trace.input_bytes, **first);
    if (has_link(profiles.back()) && trace.download_bytes > 0) {
      times.download = 1e3 * sf::predict_download(trace.download_bytes, *profiles.back());
    }
  }
  return times;
}

}  // namespace

const sf::Profile* profile_of(sf::Device device) {
  // Failures are remembered too, since each attempt may take a second.
  static std::map<std::string, std::optional<sf::Profile>> known;
  const auto [entry, is_new] = known.try_emplace(device.name());
  std::optional<sf::Profile>& profile = entry->second;
  try {
    if (is_new) profile = sf::profile(device);
  } catch (const sf::Error& error) {
    if (error.kind() == sf::ErrorKind::file) throw;  // STREAMFUSE_PROFILES names a bad file.
  }
  return profile ? &*profile : nullptr;
}

Times predict(const Trace& trace, const sf::Profile& profile) {
  return predict(trace, std::vector(trace.launches.size(), &profile));
}

std::optional<Times> predict(const Trace& trace, sf::Device device) {
  if (!device.is_auto() && profile_of(device) == nullptr) return std::nullopt;
  std::vector<const sf::Profile*> profiles;
  for (const auto& launch : trace.launches) {
    if (profiles.emplace_back(profile_of(launch.device)) == nullptr) return std::nullopt;
  }
  return predict(trace, profiles);
}

}  // namespace cli
