#include "ir/convert.hpp"

namespace streamfuse::ir {
namespace {

constexpr int dropped_bits = 13;
constexpr int bias_difference = (127 - 15) << 23;
constexpr int single_infinity = 0x7f800000;
constexpr int half_infinity = 0x7c00;

/// Rounds to odd, so that rounding the result again to float16 is as good as rounding once.
Expr narrow_to_odd(const Expr& value) {
  const Expr nearest = value.cast(Type::float32);
  const Expr back = nearest.cast(Type::float64);
  const Expr bits = nearest.bit_cast(Type::uint32);
  const Expr truncated = bits - (back.abs() > value.abs()).cast(Type::uint32);
  return (truncated | back.differs(value).cast(Type::uint32)).bit_cast(Type::float32);
}

}  // namespace

Expr from_half_bits(const Expr& bits) {
  const Expr wide = bits.cast(Type::int32);
  const Expr size = wide & 0x7fff;
  const Expr subnormal = (size.cast(Type::float32) * 0x1p-24F).bit_cast(Type::int32);
  const Expr shifted = size << dropped_bits;
  const Expr magnitude = (shifted + bias_difference)
                             .unless(size >= half_infinity, shifted | single_infinity)
                             .unless(size < 0x400, subnormal);
  return (magnitude | ((wide ^ size) << 16)).bit_cast(Type::float32);
}

Expr to_half_bits(const Expr& value) {
  const Expr size = value.abs();
  const Expr bits = size.bit_cast(Type::int32);
  const Expr normal = (bits - bias_difference + 0xfff + ((bits >> dropped_bits) & 1)) >> dropped_bits;
  // One half's last place is the smallest float16, so the addition does the rounding.
  const Expr subnormal = (size + 0.5F).bit_cast(Type::int32) - to_bits(0.5F);
  const Expr magnitude = normal.unless(size < 0x1p-14F, subnormal)
                             .unless(size >= 0x1p16F, half_infinity)
                             .unless(size.is_nan(), 0x7e00);
  return (magnitude | ((value.bit_cast(Type::int32) >> 16) & 0x8000)).cast(Type::uint16);
}

Ids convert(Builder& builder, std::span<const Id> leaves, Type from, Type to) {
  if (from == to) return leaves;
  const Expr real{builder, leaves.front()};
  if (to == Type::float16) {
    return {from_half_bits(
                to_half_bits(real.type() == Type::float64 ? narrow_to_odd(real) : real.cast(Type::float32)))
                .id};
  }
  const Expr first = real.cast(real_type(to));
  if (is_complex(to)) {
    return {first.id, is_complex(from) ? builder.cast(leaves.back(), real_type(to)) : first.like(0).id};
  }
  if (to == Type::boolean && is_complex(from)) return {(first | Expr{builder, leaves.back()}.cast(to)).id};
  return {first.id};
}

}  // namespace streamfuse::ir
