// The sink of a kernel that scatters.
#pragma once

#include <functional>

#include "runtime/device.hpp"

namespace streamfuse::cpu {

/// Writes the kernel's outputs for some elements, from the start of these buffers.
using Produce = std::function<void(std::int64_t first, std::int64_t count, std::span<void* const> outputs)>;

/// It asks for at most `block` elements at a time.
void scatter(const runtime::Launch& launch, std::int64_t block, const Produce& produce);

}  // namespace streamfuse::cpu
