// Conversions between all the types that arrays have.
#pragma once

#include "ir/expr.hpp"

namespace streamfuse::ir {

/// The type that a kernel computes with, for each part of a number.
constexpr Type leaf_type(Type type) { return type == Type::float16 ? Type::float32 : real_type(type); }

/// Between a float32 and a float16's bits, rounding to even.
Expr from_half_bits(const Expr& bits);
Expr to_half_bits(const Expr& value);

/// A number's leaves in another type. A complex number loses its imaginary part, except to bool.
Ids convert(Builder& builder, std::span<const Id> leaves, Type from, Type to);

}  // namespace streamfuse::ir
