#pragma once

#include "runtime/device.hpp"

namespace streamfuse::cpu {

/// OpenBLAS is opened at its first use, since it starts threads as it loads.
bool multiply_by_openblas(const runtime::MatrixProduct& product);

/// From the library that STREAMFUSE_BLAS names if that has LAPACK, and otherwise from OpenBLAS.
void* find_lapack_routine(const std::string& symbol);

}  // namespace streamfuse::cpu
