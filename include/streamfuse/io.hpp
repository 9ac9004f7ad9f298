#pragma once

#include <streamfuse/array.hpp>
#include <string>

namespace streamfuse {

/// Reads a NumPy .npy file into host memory.
Array load(const std::string& path);

/// Writes a .npy file. On failure, whatever was at `path` is still there.
void save(const std::string& path, const Array& array);

}  // namespace streamfuse
