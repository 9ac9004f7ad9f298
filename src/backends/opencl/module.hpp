#pragma once

#include "backends/gpu/device.hpp"
#include "backends/opencl/api.hpp"

namespace streamfuse::opencl {

struct Queue {
  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue commands = nullptr;
};

/// OpenCL drivers keep their own disk caches.
std::unique_ptr<gpu::Module> build_module(const gpu::Device& device, const Queue& queue,
                                          const gpu::Source& source, bool fast_math);

}  // namespace streamfuse::opencl
