#pragma once

#include "backends/gpu/device.hpp"

namespace streamfuse::gpu {

std::shared_ptr<const runtime::Program> compile(Device& device, const ir::Kernel& kernel);

}  // namespace streamfuse::gpu
