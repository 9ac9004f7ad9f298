// The scalar that kernels compute with, and its operators.
#pragma once

#include <concepts>
#include <cstdint>
#include <streamfuse/detail/trace.hpp>
#include <type_traits>

namespace streamfuse {

/// A number inside a kernel. Arithmetic on it is recorded, to be compiled for a device. A Var made
/// from a C++ number is known at once, and so is whatever is computed from known values alone.
template <Number T>
class Var {
 public:
  using value_type = T;

  Var() = default;
  Var(T value) : value_(value) {}

  template <Number U>
  Var(U value) : Var(detail::Scalar{detail::to_bits(value), 0, type_of<U>, true}) {}

  template <Number U>
  Var(const Var<U>& other) : Var(other.scalar()) {}

  explicit Var(detail::Scalar scalar) {
    if (scalar.type != type_of<T>) scalar = detail::convert(scalar, type_of<T>);
    scope_ = scalar.scope;
    if (scalar.is_known()) {
      value_ = detail::from_bits<T>(scalar.bits);
    } else {
      instruction_ = static_cast<std::uint32_t>(scalar.bits);
    }
  }

  /// Throws if the value is known only when the kernel runs.
  T value() const {
    if (scope_ != 0) detail::fail_unknown_value();
    return value_;
  }

  detail::Scalar scalar() const {
    return {scope_ == 0 ? detail::to_bits(value_) : instruction_, scope_, type_of<T>};
  }

  explicit operator bool() const {
    static_assert(!Number<T>,
                  "a traced value has no truth while it is traced: replace `if` and `?:` with "
                  "sf::select or sf::when, and `for` and `while` with sf::loop or sf::loop_while");
    return false;
  }

 private:
  T value_{};
  std::uint32_t instruction_ = 0;
  std::uint32_t scope_ = 0;
};

/// A Var whose value is known. A kernel that is called with these runs at once, on the host.
template <Number T>
using Plain = Var<T>;

namespace detail {

template <class V>
inline constexpr bool is_var = false;
template <class T>
inline constexpr bool is_var<Var<T>> = true;

template <class V>
concept Operand = Number<V> || is_var<V>;

template <class A, class B>
concept Operands = Operand<A> && Operand<B> && (is_var<A> || is_var<B>);

template <class V>
struct NumberOfTrait : std::type_identity<V> {};
template <class T>
struct NumberOfTrait<Var<T>> : std::type_identity<T> {};
template <class V>
using NumberOf = typename NumberOfTrait<V>::type;

template <class V>
concept IntegerOperand = Operand<V> && std::integral<NumberOf<V>>;

template <class A, class B>
inline constexpr bool same_kind =
    std::floating_point<A> == std::floating_point<B> && std::same_as<A, bool> == std::same_as<B, bool>;

/// The type that operand A has beside B: a C++ number takes a traced one's, within its kind.
template <class A, class B>
using Beside = std::conditional_t<Number<A> && is_var<B> && same_kind<NumberOf<A>, NumberOf<B>>, NumberOf<B>,
                                  NumberOf<A>>;

/// As for C++'s `?:`, so narrow integers of one type stay narrow.
template <class A, class B>
using CommonNumber = std::common_type_t<Beside<A, B>, Beside<B, A>>;

/// As for C++'s `+`.
template <class A, class B = A>
using Promoted = decltype(+CommonNumber<A, B>{});

/// Bit operations on two bools stay bool, so that their results can be conditions.
template <class A, class B>
using Bitwise = std::conditional_t<std::same_as<CommonNumber<A, B>, bool>, bool, Promoted<A, B>>;

template <class Result, class Operation, class A, class B>
Var<Result> binary(Op op, A a, B b) {
  const Var<Operation> left = Var<Beside<A, B>>(a);
  const Var<Operation> right = Var<Beside<B, A>>(b);
  return Var<Result>(apply(op, left.scalar(), right.scalar()));
}

template <class A, class B>
auto shift(Op op, A value, B count) {
  using Own = Promoted<NumberOf<A>>;
  using Adopted = Promoted<Beside<A, B>>;
  using Result = std::conditional_t<(sizeof(Own) > sizeof(Adopted)), Own, Adopted>;
  Var<NumberOf<B>> limited = count;
  if constexpr (sizeof(NumberOf<B>) > sizeof(Result)) {
    // Narrowing alone would turn a count of 2^32 into 0.
    limited = binary<std::uint64_t, std::uint64_t>(Op::min, Var<std::uint64_t>(limited), 64);
  }
  return Var<Result>(apply(op, Var<Result>(value).scalar(), Var<Result>(limited).scalar()));
}

}  // namespace detail

#define STREAMFUSE_ASSIGNMENT(symbol)          \
  template <class T, detail::Operand B>        \
  Var<T>& operator symbol##=(Var<T>& a, B b) { \
    return a = a symbol b;                     \
  }

#define STREAMFUSE_OPERATOR(symbol, op, Accepted, Result) \
  template <detail::Accepted A, detail::Accepted B>       \
    requires detail::Operands<A, B>                       \
  auto operator symbol(A a, B b) {                        \
    using T = detail::Result<A, B>;                       \
    return detail::binary<T, T>(detail::Op::op, a, b);    \
  }                                                       \
  STREAMFUSE_ASSIGNMENT(symbol)

#define STREAMFUSE_SHIFT(symbol, op)                            \
  template <detail::IntegerOperand A, detail::IntegerOperand B> \
    requires detail::Operands<A, B>                             \
  auto operator symbol(A value, B count) {                      \
    return detail::shift(detail::Op::op, value, count);         \
  }                                                             \
  STREAMFUSE_ASSIGNMENT(symbol)

#define STREAMFUSE_COMPARISON(symbol, op, left, right)                                    \
  template <class A, class B>                                                             \
    requires detail::Operands<A, B>                                                       \
  Var<bool> operator symbol(A a, B b) {                                                   \
    return detail::binary<bool, detail::CommonNumber<A, B>>(detail::Op::op, left, right); \
  }

STREAMFUSE_OPERATOR(+, add, Operand, Promoted)
STREAMFUSE_OPERATOR(-, subtract, Operand, Promoted)
STREAMFUSE_OPERATOR(*, multiply, Operand, Promoted)
STREAMFUSE_OPERATOR(/, divide, Operand, Promoted)
STREAMFUSE_OPERATOR(%, remainder, IntegerOperand, Promoted)
STREAMFUSE_OPERATOR(&, bit_and, IntegerOperand, Bitwise)
STREAMFUSE_OPERATOR(|, bit_or, IntegerOperand, Bitwise)
STREAMFUSE_OPERATOR(^, bit_xor, IntegerOperand, Bitwise)
STREAMFUSE_SHIFT(<<, shift_left)
STREAMFUSE_SHIFT(>>, shift_right)
STREAMFUSE_COMPARISON(==, equal, a, b)
STREAMFUSE_COMPARISON(!=, not_equal, a, b)
STREAMFUSE_COMPARISON(<, less, a, b)
STREAMFUSE_COMPARISON(<=, less_equal, a, b)
STREAMFUSE_COMPARISON(>, less, b, a)
STREAMFUSE_COMPARISON(>=, less_equal, b, a)

#undef STREAMFUSE_ASSIGNMENT
#undef STREAMFUSE_OPERATOR
#undef STREAMFUSE_SHIFT
#undef STREAMFUSE_COMPARISON

/// `&&` and `||` evaluate both sides. To guard an index, use sf::when.
template <class A, class B>
  requires detail::Operands<A, B>
Var<bool> operator&&(A a, B b) {
  return Var<bool>(a) & Var<bool>(b);
}

template <class A, class B>
  requires detail::Operands<A, B>
Var<bool> operator||(A a, B b) {
  return Var<bool>(a) | Var<bool>(b);
}

template <class T>
Var<bool> operator!(const Var<T>& a) {
  return Var<bool>(a) ^ true;
}

template <class T>
Var<detail::Promoted<T>> operator+(const Var<T>& a) {
  return a;
}

template <class T>
auto operator-(const Var<T>& a) {
  return Var<detail::Promoted<T>>(detail::apply(detail::Op::negate, (+a).scalar()));
}

template <std::integral T>
auto operator~(const Var<T>& a) {
  return +a ^ ~detail::Promoted<T>{};
}

template <class T>
Var<T>& operator++(Var<T>& a) {
  return a += 1;
}

template <class T>
Var<T>& operator--(Var<T>& a) {
  return a -= 1;
}

template <class T>
Var<T> operator++(Var<T>& a, int) {
  const Var<T> before = a;
  ++a;
  return before;
}

template <class T>
Var<T> operator--(Var<T>& a, int) {
  const Var<T> before = a;
  --a;
  return before;
}

/// Integers wrap. A float saturates on its way to an integer, and NaN becomes 0.
template <Number T, detail::Operand V>
Var<T> cast(V value) {
  return Var<detail::NumberOf<V>>(value);
}

template <Number T, detail::Operand V>
  requires(sizeof(T) == sizeof(detail::NumberOf<V>) && !std::same_as<T, bool>)
Var<T> bit_cast(V value) {
  return Var<T>(detail::reinterpret(Var<detail::NumberOf<V>>(value).scalar(), type_of<T>));
}

}  // namespace streamfuse
