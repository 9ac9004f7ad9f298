#pragma once

#include <streamfuse/device.hpp>
#include <string_view>

#include "ir/kernel.hpp"

namespace streamfuse::ir {

/// The features without which a device would not give the results that all others give.
struct Needs {
  bool float64 = false;
  bool subnormals = false;
  bool exact_division = false;
  bool wide_atomics = false;

  /// The name of one that the device lacks, or nothing.
  std::string_view missing_from(const DeviceInfo& device) const;
};

Needs needs_of(const Kernel& kernel);

}  // namespace streamfuse::ir
