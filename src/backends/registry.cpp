#include "runtime/registry.hpp"

#include <fmt/format.h>

#include <array>
#include <mutex>
#include <optional>

#include "backends/backends.hpp"
#include "base/fail.hpp"
#include "base/fork.hpp"
#include "base/settings.hpp"
#include "runtime/team.hpp"

namespace streamfuse {

namespace {

/// A GPU back end, opened when it is first asked for.
class Backend {
 public:
  using Devices = std::vector<runtime::Device*>;

  Backend(std::string_view name, Devices (*open)()) : name_(name), open_(open) {}

  std::string_view name() const { return name_; }
  const std::string& failure() const { return failure_; }

  const Devices& devices() {
    settings();  // A malformed setting is the caller's error, not a missing back end.
    const Lock lock(mutex_);
    if (tried_) return devices_;
    try {
      devices_ = open_();
    } catch (const Error& error) {
      failure_ = error.what();
    }
    tried_ = true;
    return devices_;
  }

 private:
  std::string_view name_;
  Devices (*open_)();
  std::mutex mutex_;
  bool tried_ = false;
  Devices devices_;
  std::string failure_;
};

std::array<Backend, 2>& backends() {
  static auto* const all =
      new std::array{Backend("cuda", cuda::open_devices), Backend("opencl", opencl::open_devices)};
  return *all;
}

runtime::Device& find_team(std::string_view name) {
  std::vector<runtime::Device*> members;
  for (std::size_t start = 0; start <= name.size();) {
    const std::size_t end = std::min(name.find('+', start), name.size());
    runtime::Device* const member = runtime::find_device(name.substr(start, end - start));
    if (member == nullptr || std::ranges::count(members, member) > 0) {
      fail(ErrorKind::device, "'{}' must name each of its devices once, and cannot have auto among them",
           name);
    }
    members.push_back(member);
    start = end + 1;
  }
  return runtime::team_of(std::move(members));
}

}  // namespace

runtime::Device& runtime::host() {
  static Device* const device = cpu::open_device();
  return *device;
}

runtime::Device* runtime::find_device(std::string_view name) {
  if (name == "auto") return nullptr;
  if (name == "cpu") return &host();
  if (name.find('+') != std::string_view::npos) return &find_team(name);
  for (Backend& backend : backends()) {
    if (name.substr(0, name.find(':')) != backend.name()) continue;
    std::vector<std::string_view> names;
    for (Device* device : backend.devices()) {
      if (device->info().name == name) return device;
      names.emplace_back(device->info().name);
    }
    if (names.empty()) {
      fail(ErrorKind::device, "the device '{}' is not available: {}", name, backend.failure());
    }
    fail(ErrorKind::device, "there is no device '{}'; this machine has {}", name, fmt::join(names, ", "));
  }
  fail(
      ErrorKind::device,
      "there is no device '{}'; the names are auto, cpu, cuda:N and opencl:N, and cpu+cuda:0 is two together",
      name);
}

Device::Device(std::string_view name) : device_(runtime::find_device(name)) {}

std::string Device::name() const { return is_auto() ? "auto" : device_->info().name; }

const DeviceInfo& Device::info() const {
  if (is_auto()) {
    fail(ErrorKind::device, "'auto' is not one device, so it has no properties; name one, such as 'cpu'");
  }
  return device_->info();
}

std::vector<DeviceInfo> devices() {
  std::vector<DeviceInfo> found{runtime::host().info()};
  for (Backend& backend : backends()) {
    for (const runtime::Device* device : backend.devices()) found.push_back(device->info());
  }
  return found;
}

std::vector<MissingBackend> missing_backends() {
  std::vector<MissingBackend> missing;
  for (Backend& backend : backends()) {
    if (backend.devices().empty()) missing.push_back({std::string(backend.name()), backend.failure()});
  }
  return missing;
}

}  // namespace streamfuse
