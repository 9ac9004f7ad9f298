// Operators over a Builder, for composing IR readably. Nothing is converted, except that a C++
// number becomes a literal of the other operand's type.
#pragma once

#include <limits>

#include "ir/builder.hpp"

namespace streamfuse::ir {

struct Expr {
  Builder& builder;
  Id id;

  Type type() const { return builder.type(id); }
  Expr cast(Type to) const { return {builder, builder.cast(id, to)}; }
  Expr bit_cast(Type to) const { return {builder, builder.bit_cast(id, to)}; }
  Expr with_bits(Bits bits) const { return {builder, builder.literal_bits(type(), bits)}; }

  static Expr like(const Expr& other) { return other; }
  Expr like(Number auto value) const { return with_bits(bits_as(type(), value)); }

  template <class... Others>
  Expr apply(Op op, const Others&... others) const {
    // A braced list keeps the order of the literals the same under every compiler.
    const std::array<Id, 3> operands{id, like(others).id...};
    return {builder, builder.apply(op, operands[0], operands[1], operands[2])};
  }

  /// `condition ? *this : other`
  Expr where(const Expr& condition, const auto& other) const {
    return condition.apply(Op::select, *this, like(other));
  }

  /// `condition ? other : *this`
  Expr unless(const Expr& condition, const auto& other) const {
    return condition.apply(Op::select, like(other), *this);
  }

  Expr operator-() const { return apply(Op::negate); }
  Expr operator+(const auto& other) const { return apply(Op::add, other); }
  Expr operator-(const auto& other) const { return apply(Op::subtract, other); }
  Expr operator*(const auto& other) const { return apply(Op::multiply, other); }
  Expr operator/(const auto& other) const { return apply(Op::divide, other); }
  Expr operator&(const auto& other) const { return apply(Op::bit_and, other); }
  Expr operator|(const auto& other) const { return apply(Op::bit_or, other); }
  Expr operator%(const auto& other) const { return apply(Op::remainder, other); }
  Expr operator^(const auto& other) const { return apply(Op::bit_xor, other); }
  Expr operator<<(const auto& other) const { return apply(Op::shift_left, other); }
  Expr operator>>(const auto& other) const { return apply(Op::shift_right, other); }
  Expr operator<(const auto& other) const { return apply(Op::less, other); }
  Expr operator>(const auto& other) const { return like(other).apply(Op::less, *this); }
  Expr operator<=(const auto& other) const { return apply(Op::less_equal, other); }
  Expr operator>=(const auto& other) const { return like(other).apply(Op::less_equal, *this); }
  Expr equals(const auto& other) const { return apply(Op::equal, other); }
  Expr differs(const auto& other) const { return apply(Op::not_equal, other); }

  Expr abs() const { return apply(Op::abs); }
  Expr with_sign_of(const Expr& other) const { return apply(Op::copysign, other); }
  Expr is_nan() const { return differs(*this); }
  Expr is_infinite() const { return abs().equals(std::numeric_limits<double>::infinity()); }
  Expr is_finite() const { return abs() < std::numeric_limits<double>::infinity(); }
};

}  // namespace streamfuse::ir
