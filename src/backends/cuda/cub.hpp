// CUB's radix sort. It is a module of its own, libstreamfuse_cub.so, which only a build with nvcc has.
#pragma once

#include <cstddef>

#include "backends/gpu/library_sort.hpp"

struct CUstream_st;

/// With no scratch it only sets `scratch_bytes`. It returns a cudaError_t, and sets `result` to the
/// buffer of each pair that will hold the sorted elements.
extern "C" int streamfuse_cub_sort(const streamfuse::gpu::LibrarySort* sort, void* scratch,
                                   std::size_t* scratch_bytes, CUstream_st* stream, int* result);

namespace streamfuse::cuda {

/// Null if the module is missing, or was built for a newer driver or GPU.
decltype(&streamfuse_cub_sort) find_cub(int capability);

}  // namespace streamfuse::cuda
