#pragma once

#include <streamfuse/array.hpp>

namespace streamfuse {

/// Leading axes are a batch, and broadcast. Floats go to OpenBLAS, cuBLAS or CLBlast, if it is there.
Array matmul(const Array& a, const Array& b);
/// Contracts the last `count` axes of `a` with the first of `b`.
Array tensordot(const Array& a, const Array& b, int count = 2);
Array tensordot(const Array& a, const Array& b, const std::vector<int>& a_axes,
                const std::vector<int>& b_axes);
/// It conjugates `a`.
Array vecdot(const Array& a, const Array& b, int axis = -1);
Array outer(const Array& a, const Array& b);

}  // namespace streamfuse
