#pragma once

#include "backends/gpu/device.hpp"

namespace streamfuse::gpu {

void sort_keys(Device& device, const runtime::KeySort& sort);

}  // namespace streamfuse::gpu
