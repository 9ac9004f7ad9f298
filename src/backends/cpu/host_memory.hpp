#pragma once

#include <cstddef>

namespace streamfuse::cpu {

/// Aligned to a cache line, and on huge pages if it is large. Null if there is none to be had.
void* acquire_memory(std::size_t bytes);
void release_memory(void* memory);

std::size_t physical_memory();

}  // namespace streamfuse::cpu
