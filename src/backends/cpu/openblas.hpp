#pragma once

#include "runtime/device.hpp"

namespace streamfuse::cpu {

/// OpenBLAS is opened at the first product, since it starts threads as it loads.
bool multiply_by_openblas(const runtime::MatrixProduct& product);

}  // namespace streamfuse::cpu
