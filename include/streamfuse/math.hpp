// Math functions for kernels, named as in <cmath> and <bit>. docs/numerics.md gives their accuracy.
#pragma once

#include <concepts>
#include <limits>
#include <streamfuse/var.hpp>

namespace streamfuse {

namespace detail {

/// As in <cmath>, integers are computed as double.
template <class A, class B = A>
using Real = std::conditional_t<std::floating_point<CommonNumber<A, B>>, CommonNumber<A, B>, double>;

template <class T, class V>
Var<T> unary(Op op, V value) {
  return Var<T>(apply(op, Var<T>(value).scalar()));
}

}  // namespace detail

#define STREAMFUSE_UNARY(name)                                  \
  template <detail::Operand A>                                  \
  auto name(A x) {                                              \
    return detail::unary<detail::Real<A>>(detail::Op::name, x); \
  }

#define STREAMFUSE_BINARY(name, Result)                  \
  template <detail::Operand A, detail::Operand B>        \
  auto name(A a, B b) {                                  \
    using T = detail::Result<A, B>;                      \
    return detail::binary<T, T>(detail::Op::name, a, b); \
  }

STREAMFUSE_UNARY(sqrt)
STREAMFUSE_UNARY(cbrt)
STREAMFUSE_UNARY(floor)
STREAMFUSE_UNARY(ceil)
STREAMFUSE_UNARY(trunc)
STREAMFUSE_UNARY(rint)
STREAMFUSE_UNARY(exp)
STREAMFUSE_UNARY(exp2)
STREAMFUSE_UNARY(expm1)
STREAMFUSE_UNARY(log)
STREAMFUSE_UNARY(log2)
STREAMFUSE_UNARY(log10)
STREAMFUSE_UNARY(log1p)
STREAMFUSE_UNARY(sin)
STREAMFUSE_UNARY(cos)
STREAMFUSE_UNARY(tan)
STREAMFUSE_UNARY(asin)
STREAMFUSE_UNARY(acos)
STREAMFUSE_UNARY(atan)
STREAMFUSE_UNARY(sinh)
STREAMFUSE_UNARY(cosh)
STREAMFUSE_UNARY(tanh)
STREAMFUSE_UNARY(asinh)
STREAMFUSE_UNARY(acosh)
STREAMFUSE_UNARY(atanh)
STREAMFUSE_UNARY(erf)
STREAMFUSE_UNARY(erfc)
STREAMFUSE_BINARY(pow, Real)
STREAMFUSE_BINARY(atan2, Real)
STREAMFUSE_BINARY(hypot, Real)
STREAMFUSE_BINARY(fmod, Real)
STREAMFUSE_BINARY(copysign, Real)

/// A NaN on either side gives NaN, and -0.0 is less than 0.0.
STREAMFUSE_BINARY(min, CommonNumber)
STREAMFUSE_BINARY(max, CommonNumber)

#undef STREAMFUSE_UNARY
#undef STREAMFUSE_BINARY

template <detail::Operand A, detail::Operand Low, detail::Operand High>
auto clamp(A x, Low low, High high) {
  return streamfuse::min(streamfuse::max(x, low), high);
}

template <class T>
Var<detail::Promoted<T>> abs(const Var<T>& x) {
  if constexpr (std::floating_point<T>) {
    return detail::unary<T>(detail::Op::abs, x);
  } else if constexpr (std::is_signed_v<T>) {
    return streamfuse::max(+x, -x);
  } else {
    return x;
  }
}

/// a * b + c with one rounding.
template <detail::Operand A, detail::Operand B, detail::Operand C>
auto fma(A a, B b, C c) {
  using Product =
      std::conditional_t<Number<A> && Number<B>, detail::CommonNumber<A, B>, Var<detail::CommonNumber<A, B>>>;
  using V = Var<detail::Real<Product, C>>;
  return V(detail::apply(detail::Op::fma, V(a).scalar(), V(b).scalar(), V(c).scalar()));
}

/// Halves go away from zero, as with std::round. rint sends them to the even neighbour.
template <detail::Operand A>
auto round(A x) {
  using T = detail::Real<A>;
  // Adding 0.5 itself would carry the float just under 0.5 up to 1.
  constexpr T under_half = T{0.5} - (std::numeric_limits<T>::epsilon() / 4);
  return streamfuse::trunc(Var<T>(x) + streamfuse::copysign(under_half, Var<T>(x)));
}

template <class T>
Var<bool> isnan(const Var<T>& x) {
  return detail::binary<bool, T>(detail::Op::not_equal, x, x);
}

template <class T>
Var<bool> isinf(const Var<T>& x) {
  return streamfuse::abs(x) == std::numeric_limits<detail::Real<T>>::infinity();
}

template <class T>
Var<bool> isfinite(const Var<T>& x) {
  return streamfuse::abs(x) < std::numeric_limits<detail::Real<T>>::infinity();
}

template <std::floating_point T>
Var<bool> signbit(const Var<T>& x) {
  return streamfuse::bit_cast<std::make_signed_t<detail::UnsignedLike<T>>>(x) < 0;
}

template <std::unsigned_integral T>
Var<int> popcount(const Var<T>& x) {
  return detail::unary<T>(detail::Op::popcount, x);
}

template <std::unsigned_integral T>
Var<int> countl_zero(const Var<T>& x) {
  return detail::unary<T>(detail::Op::countl_zero, x);
}

template <std::unsigned_integral T>
Var<int> countr_zero(const Var<T>& x) {
  return streamfuse::popcount(cast<T>(~x & (x - 1)));
}

template <std::unsigned_integral T, detail::IntegerOperand Count>
Var<T> rotl(const Var<T>& x, Count count) {
  constexpr int mask = std::numeric_limits<T>::digits - 1;
  const Var<int> left = cast<int>(count);
  return (x << (left & mask)) | (x >> (-left & mask));
}

template <std::unsigned_integral T, detail::IntegerOperand Count>
Var<T> rotr(const Var<T>& x, Count count) {
  return streamfuse::rotl(x, -cast<int>(count));
}

}  // namespace streamfuse
