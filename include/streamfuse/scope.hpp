// Per-thread defaults. An operation takes those in force when it is recorded.
#pragma once

#include <streamfuse/device.hpp>

namespace streamfuse {

/// The innermost DeviceScope's device, or else STREAMFUSE_DEVICE's, or else "auto".
Device default_device();

/// Sets this thread's default device for as long as it lives.
class [[nodiscard]] DeviceScope {
 public:
  explicit DeviceScope(Device device);
  ~DeviceScope();
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

  /// Null outside any scope.
  static const Device* innermost();

 private:
  Device device_;
  const Device* outer_;
};

/// While it lives, kernels recorded on this thread may contract and reassociate float arithmetic,
/// flush subnormals and approximate division and square roots.
class [[nodiscard]] FastMathScope {
 public:
  FastMathScope();
  ~FastMathScope();
  FastMathScope(const FastMathScope&) = delete;
  FastMathScope& operator=(const FastMathScope&) = delete;

  static bool is_open();
};

/// While it lives, long work that this thread starts on the CPU asks `should_stop()` now and then, on this
/// thread, and throws ErrorKind::interrupted if so. No array has changed then. Null turns the asking off.
class [[nodiscard]] InterruptScope {
 public:
  explicit InterruptScope(bool (*should_stop)());
  ~InterruptScope();
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;

 private:
  bool (*outer_)();
};

/// `auto scope = sf::fast_math();`
inline FastMathScope fast_math() { return {}; }

}  // namespace streamfuse
