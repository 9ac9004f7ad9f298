// Transforms along one axis. The arguments have been checked, the axis is not negative, and the arrays have
// elements, of single or double precision.
#pragma once

#include "array/state.hpp"

namespace streamfuse::fft {

enum class Direction : std::uint8_t { forward, inverse };

/// Cut, or padded with zeros, at the end of the axis.
Array resized(const Array& x, int axis, std::int64_t length);

/// Of complex numbers. The terms are multiplied by `scale`.
Array transform(const Array& x, int axis, Direction direction, double scale);

/// The first half of the forward transform of real numbers.
Array transform_from_real(const Array& x, int axis, double scale);
/// The inverse, from length / 2 + 1 terms.
Array transform_to_real(const Array& terms, int axis, std::int64_t length, double scale);

inline Type complex_type(Type type) { return real_type(type) == float32 ? complex64 : complex128; }

}  // namespace streamfuse::fft
