#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace streamfuse {

namespace runtime {
class Device;
}

struct DeviceInfo {
  std::string name;  ///< What Device's constructor takes.
  std::string description{};
  bool is_cpu = false;  ///< Also true of an OpenCL device that runs on the CPU.
  int compute_units = 0;
  std::uint64_t memory_bytes = 0;
  std::uint64_t largest_buffer_bytes = 0;
  std::vector<std::string> features{};
};

struct MissingBackend {
  std::string name;
  std::string reason;  ///< What was tried, and how it failed.
};

/// Where work runs: "auto", "cpu", "cuda:N", "opencl:N", or several together, such as "cpu+cuda:0".
class Device {
 public:
  /// "auto": wherever the cost model says is quickest.
  Device() = default;

  /// Throws if this machine has no such device.
  explicit Device(std::string_view name);
  explicit Device(runtime::Device* device) : device_(device) {}

  bool is_auto() const { return device_ == nullptr; }
  std::string name() const;

  /// Throws for "auto".
  const DeviceInfo& info() const;

  /// Returns when all the work given to this device has finished. For "auto", that is on any that it chose.
  void wait() const;

  runtime::Device* get() const { return device_; }
  bool operator==(const Device&) const = default;

 private:
  runtime::Device* device_ = nullptr;
};

/// Every usable device, the CPU first.
std::vector<DeviceInfo> devices();

/// The back ends that have no usable device here.
std::vector<MissingBackend> missing_backends();

}  // namespace streamfuse
