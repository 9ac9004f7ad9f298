#pragma once

#include "runtime/device.hpp"

namespace streamfuse::place {

/// A device's part of some work. The fractions of all add up to 1, and none is 0.
struct Share {
  runtime::Device* device;
  double fraction;
};

}  // namespace streamfuse::place
