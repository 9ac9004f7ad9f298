#pragma once

#include "backends/opencl/api.hpp"
#include "runtime/device.hpp"

namespace streamfuse::opencl {

bool multiply_by_clblast(cl_command_queue queue, const runtime::MatrixProduct& product);

}  // namespace streamfuse::opencl
