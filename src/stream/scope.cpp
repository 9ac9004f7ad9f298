#include <streamfuse/scope.hpp>
#include <utility>

#include "base/settings.hpp"
#include "runtime/workers.hpp"

namespace streamfuse {

namespace {

thread_local const Device* scoped_device = nullptr;
thread_local int fast_math_depth = 0;

}  // namespace

Device default_device() {
  if (scoped_device != nullptr) return *scoped_device;
  static const Device from_environment = settings().device.empty() ? Device() : Device(settings().device);
  return from_environment;
}

DeviceScope::DeviceScope(Device device) : device_(device), outer_(std::exchange(scoped_device, &device_)) {}
DeviceScope::~DeviceScope() { scoped_device = outer_; }

const Device* DeviceScope::innermost() { return scoped_device; }

InterruptScope::InterruptScope(bool (*should_stop)())
    : outer_(runtime::exchange_interrupt_check(should_stop)) {}
InterruptScope::~InterruptScope() { runtime::exchange_interrupt_check(outer_); }

FastMathScope::FastMathScope() { ++fast_math_depth; }
FastMathScope::~FastMathScope() { --fast_math_depth; }
bool FastMathScope::is_open() { return fast_math_depth > 0; }

}  // namespace streamfuse
