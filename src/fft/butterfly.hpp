// Transforms of a few points, as straight-line code.
#pragma once

#include <vector>

#include "ir/complex.hpp"

namespace streamfuse::fft {

using Points = std::vector<ir::Complex>;

/// The forward transform. There is an odd number of points, or a power of two.
Points butterfly(const Points& points);

}  // namespace streamfuse::fft
