#pragma once

#include <cstddef>
#include <filesystem>

namespace streamfuse::cpu {

/// Aligned to a cache line, and on huge pages if it is large. Null if there is none to be had.
void* acquire_memory(std::size_t bytes);
void release_memory(void* memory);

/// The machine's, or less if the process's control groups limit it. /proc and /sys are under `root`.
std::size_t physical_memory(const std::filesystem::path& root = "/");

}  // namespace streamfuse::cpu
