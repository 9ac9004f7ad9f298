// The Array API's elementwise functions, and a few of NumPy's. Operands broadcast and promote.
#pragma once

#include <streamfuse/array.hpp>

namespace streamfuse {

// clang-format off
#define STREAMFUSE_UNARY_FUNCTIONS(X) \
  X(abs) X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(bitwise_invert) X(cbrt) X(ceil) X(conj) X(cos) X(cosh) \
  X(erf) X(erfc) X(exp) X(expm1) X(floor) X(isfinite) X(isinf) X(isnan) X(log) X(log10) X(log1p) X(log2) \
  X(logical_not) X(negative) X(positive) X(reciprocal) X(round) X(sign) X(signbit) X(sin) X(sinh) X(sqrt) \
  X(square) X(tan) X(tanh) X(trunc)

#define STREAMFUSE_BINARY_FUNCTIONS(X) \
  X(add) X(atan2) X(bitwise_and) X(bitwise_left_shift) X(bitwise_or) X(bitwise_right_shift) X(bitwise_xor) \
  X(copysign) X(divide) X(equal) X(floor_divide) X(greater) X(greater_equal) X(hypot) X(less) X(less_equal) \
  X(logaddexp) X(logical_and) X(logical_or) X(logical_xor) X(maximum) X(minimum) X(multiply) X(nextafter) \
  X(not_equal) X(pow) X(remainder) X(subtract)

#define STREAMFUSE_COMPARISONS(X) \
  X(==, equal) X(!=, not_equal) X(<, less) X(<=, less_equal) X(>, greater) X(>=, greater_equal) \
  X(&&, logical_and) X(||, logical_or)
// clang-format on

#define STREAMFUSE_DECLARE_UNARY(name) Array name(const Array& x);
#define STREAMFUSE_DECLARE_BINARY(name) Array name(const Array& a, const Array& b);
#define STREAMFUSE_OPERATOR(symbol, name) \
  inline Array operator symbol(const Array& a, const Array& b) { return name(a, b); }

STREAMFUSE_UNARY_FUNCTIONS(STREAMFUSE_DECLARE_UNARY)
STREAMFUSE_BINARY_FUNCTIONS(STREAMFUSE_DECLARE_BINARY)
STREAMFUSE_ARITHMETIC(STREAMFUSE_OPERATOR)
STREAMFUSE_COMPARISONS(STREAMFUSE_OPERATOR)

#undef STREAMFUSE_DECLARE_UNARY
#undef STREAMFUSE_DECLARE_BINARY
#undef STREAMFUSE_OPERATOR

inline Array operator+(const Array& x) { return positive(x); }
inline Array operator-(const Array& x) { return negative(x); }
inline Array operator~(const Array& x) { return bitwise_invert(x); }
inline Array operator!(const Array& x) { return logical_not(x); }

/// Views, for a complex array.
Indexed real(const Array& x);
Indexed imag(const Array& x);

Array where(const Array& condition, const Array& a, const Array& b);
Array clip(const Array& x, const std::optional<Array>& min = {}, const std::optional<Array>& max = {});

}  // namespace streamfuse
