#include <fmt/format.h>

#include <streamfuse/error.hpp>
#include <streamfuse/model.hpp>

#include "commands.hpp"
#include "units.hpp"

namespace cli {

namespace sf = streamfuse;

namespace {

double gibibytes(std::uint64_t bytes) { return static_cast<double>(bytes) / (1 << 30); }

std::string seconds(double value) { return with_prefix(value, "s"); }
std::string operations(double rate) { return rate > 0 ? with_prefix(rate, "op/s") : "none"; }

/// Its two ends, which show what the caches do.
std::string describe(const sf::Curve& curve, std::string_view rate_unit, std::string_view size_unit) {
  const auto point = [&](const sf::Rate& rate) {
    return fmt::format("{}{} at {}{}", with_prefix(rate.per_second), rate_unit, with_prefix(rate.size),
                       size_unit);
  };
  return curve.size() == 1 ? point(curve.front()) : point(curve.front()) + ", " + point(curve.back());
}

void print_line(std::string_view topic, const std::string& text) {
  fmt::print("{:<10}{:<12}{}\n", "", topic, text);
}

void print_info(const sf::DeviceInfo& device) {
  fmt::print("{:<10}{}{}\n", device.name, device.description,
             device.is_cpu && device.name != "cpu" ? " (a CPU, not a GPU)" : "");
  fmt::print("{:<10}{} compute units, {:.1f} GiB, buffers up to {:.1f} GiB\n", "", device.compute_units,
             gibibytes(device.memory_bytes), gibibytes(device.largest_buffer_bytes));
  fmt::print("{:<10}{}\n", "", fmt::join(device.features, ", "));
}

void print_profile(const sf::Profile& profile) {
  print_line("overheads", fmt::format("start {}, compile {}, launch {}, wait {}",
                                      seconds(profile.start_seconds), seconds(profile.compile_seconds),
                                      seconds(profile.launch_seconds), seconds(profile.wait_seconds)));
  print_line("memory", describe(profile.bandwidth, "B/s", "B"));
  const sf::Arithmetic& rates = profile.arithmetic;
  print_line("arithmetic",
             fmt::format("float32 {}, float64 {}, int32 {}, int64 {}", operations(rates.float32),
                         operations(rates.float64), operations(rates.int32), operations(rates.int64)));
  print_line("", fmt::format("compute-bound above {:.1f} float32 operations for each byte",
                             profile.compute_bound_intensity()));
  print_line("products", fmt::format("float32 {}, float64 {}", operations(profile.float32_product_rate),
                                     operations(profile.float64_product_rate)));
  print_line("sort", describe(profile.sort_rate, " keys/s", " keys"));
  print_line("search", describe(profile.search_rate, " queries/s", " keys"));
  print_line("scan", with_prefix(profile.scan_rate) + " elements/s");
  print_line("scatter", with_prefix(profile.scatter_rate) + " elements/s");
  if (profile.upload_bandwidth > 0) {
    print_line(
        "link",
        fmt::format("upload {}, download {}, {} for each copy", with_prefix(profile.upload_bandwidth, "B/s"),
                    with_prefix(profile.download_bandwidth, "B/s"), seconds(profile.link_seconds)));
  }
}

}  // namespace

void list_devices(bool as_json, bool measures_again) {
  std::vector<sf::Profile> profiles;
  std::vector<sf::MissingBackend> unmeasured;
  for (const sf::DeviceInfo& info : sf::devices()) {
    if (!as_json) print_info(info);
    try {
      const sf::Device device(info.name);
      profiles.push_back(measures_again ? sf::measure_profile(device) : sf::profile(device));
      if (!as_json) print_profile(profiles.back());
    } catch (const sf::Error& error) {
      unmeasured.push_back({info.name, fmt::format("it could not be measured: {}", error.what())});
      if (!as_json) fmt::print("{:<10}{}\n", "", unmeasured.back().reason);
    }
  }
  for (const sf::MissingBackend& backend : sf::missing_backends()) {
    unmeasured.push_back(backend);
    if (!as_json) fmt::print("{:<10}not available: {}\n", backend.name, backend.reason);
  }
  if (as_json) fmt::print("{}", sf::format_profiles(profiles, unmeasured));
}

}  // namespace cli
