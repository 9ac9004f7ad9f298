// Each back end's one entry point. Those for GPUs throw, saying what they tried, if they find nothing.
#pragma once

#include <vector>

#include "runtime/device.hpp"

namespace streamfuse {

namespace cpu {
runtime::Device* open_device();
}
namespace cuda {
std::vector<runtime::Device*> open_devices();
}
namespace opencl {
std::vector<runtime::Device*> open_devices();
}

}  // namespace streamfuse
