// What the functions of linalg ask of their arguments.
#pragma once

#include "array/state.hpp"

namespace streamfuse::linalg {

inline void require_matrices(const Array& x, std::string_view name) {
  if (x.ndim() < 2) {
    fail(ErrorKind::value, "{}: it takes two dimensions or more, not the shape {}", name,
         format_shape(x.shape()));
  }
}

inline void require_square(const Array& x, std::string_view name) {
  require_matrices(x, name);
  if (const Shape shape = x.shape(); shape.back() != shape.end()[-2]) {
    fail(ErrorKind::value, "{}: it takes square matrices, not the shape {}", name, format_shape(shape));
  }
}

/// The float or complex type of a result.
inline Type inexact_type(Type type) { return is_float(real_type(type)) ? type : float64; }
/// The type that it is computed in.
inline Type working_type(Type type) { return type == float16 ? float32 : type; }

}  // namespace streamfuse::linalg
