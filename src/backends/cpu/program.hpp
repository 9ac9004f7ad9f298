#pragma once

#include <memory>

#include "runtime/kernel_cache.hpp"

namespace streamfuse::cpu {

std::shared_ptr<const runtime::Program> compile(const ir::Kernel& kernel);

}  // namespace streamfuse::cpu
