// Where a profile comes from: the user's file, the cache, or a measurement.
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/fail.hpp"
#include "base/fork.hpp"
#include "base/settings.hpp"
#include "place/machine.hpp"
#include "runtime/disk_cache.hpp"
#include "runtime/registry.hpp"

namespace streamfuse {

namespace {

thread_local bool measuring = false;

/// Null if the file does not list it, or there is no file.
const Profile* given_profile(const std::string& name) {
  if (settings().profiles.empty()) return nullptr;
  static const auto& given = *new std::vector(load_profiles(settings().profiles));
  const auto found = std::ranges::find(given, name, [](const Profile& each) { return each.device.name; });
  return found == given.end() ? nullptr : &*found;
}

/// Measuring uses arrays, so the arrays' lock guards these.
std::map<runtime::Device*, Profile>& known_profiles() {
  static auto* const known = new std::map<runtime::Device*, Profile>;
  return *known;
}

/// A link's speed depends on the host too.
std::string cache_key(const DeviceInfo& device) {
  const DeviceInfo& host = runtime::host().info();
  return fmt::format("profile 1 {}|{}|{}|{}|{}|{}|{}|{}", device.name, device.description,
                     device.compute_units, device.memory_bytes, fmt::join(device.features, " "),
                     host.description, host.compute_units, settings().blas);
}

const DeviceInfo& one_device(Device device) {
  const DeviceInfo& info = device.info();
  if (!device.get()->members().empty()) {
    fail(ErrorKind::device, "profile: '{}' is several devices; ask for each of them", info.name);
  }
  return info;
}

Profile cached_or_measured(Device device) {
  const auto measure = [&] {
    const std::unique_ptr<bool, void (*)(bool*)> ending(&measuring, [](bool* flag) { *flag = false; });
    measuring = true;
    return format_profiles(std::array{place::time_device(device)});
  };
  return parse_profiles(runtime::DiskCache::instance().find_or_build(cache_key(device.info()), measure))
      .front();
}

}  // namespace

Profile profile(Device device) {
  const DeviceInfo& info = one_device(device);
  const OuterLock lock;
  if (const auto found = known_profiles().find(device.get()); found != known_profiles().end()) {
    return found->second;
  }
  const Profile* const given = given_profile(info.name);
  Profile result = given != nullptr ? *given : cached_or_measured(device);
  // What it can hold and do is not a matter of measurement.
  const bool is_cpu = result.device.is_cpu;
  result.device = info;
  result.device.is_cpu = is_cpu;
  return known_profiles()[device.get()] = result;
}

Profile measure_profile(Device device) {
  const OuterLock lock;
  runtime::DiskCache::instance().forget(cache_key(one_device(device)));
  known_profiles().erase(device.get());
  return cached_or_measured(device);
}

bool place::is_measuring() { return measuring; }

std::vector<runtime::Device*> place::usable_devices(bool with_cpus) {
  std::vector<runtime::Device*> usable;
  for (const DeviceInfo& info : devices()) {
    const Profile* const given = given_profile(info.name);
    if (given == nullptr && !settings().profiles.empty()) continue;
    if (!with_cpus && (given != nullptr ? given->device : info).is_cpu) continue;
    try {
      const Device device(info.name);
      profile(device);
      usable.push_back(device.get());
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::interrupted) throw;
    }
  }
  return usable;
}

}  // namespace streamfuse
