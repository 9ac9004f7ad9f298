#include "ir/real.hpp"

#include <numbers>

#include "ir/convert.hpp"

namespace streamfuse::ir {
namespace {

Type signed_like(Type type) { return integer_type(size_of(type), true); }

Expr truncated_remainder(const Expr& a, const Expr& b) {
  return a.apply(is_float(a.type()) ? Op::fmod : Op::remainder, b);
}

/// Whether truncating the quotient rounded it up.
Expr overshoots(const Expr& remainder, const Expr& b) {
  return remainder.differs(0) & (remainder < 0).differs(b < 0);
}

Expr flip_negatives(const Expr& bits) {
  return bits ^ ((bits >> (bit_width(bits.type()) - 1)) & bits.with_bits(highest_of(bits.type())));
}

}  // namespace

Expr floor_divide(const Expr& a, const Expr& b) {
  const Expr remainder = truncated_remainder(a, b);
  const Expr correction = overshoots(remainder, b).cast(a.type());
  if (!is_float(a.type())) return (a / b) - correction;
  // floor(a / b) would make 1 // 0.1 ten, though 0.1 is a little over a tenth.
  const Expr exact = (((a - remainder) / b) - correction).apply(Op::rint).with_sign_of(a / b);
  return exact.where(remainder.is_finite() & b.is_finite(), (a / b).apply(Op::floor));
}

Expr floor_remainder(const Expr& a, const Expr& b) {
  const Expr remainder = truncated_remainder(a, b);
  const Expr result = remainder.unless(overshoots(remainder, b), remainder + b);
  return is_float(a.type()) ? result.with_sign_of(b) : result;
}

Expr power(const Expr& base, const Expr& exponent) {
  if (is_float(base.type())) return base.apply(Op::pow, exponent);
  Builder& builder = base.builder;
  const Expr is_negative = exponent < 0;
  const Expr product = base.like(1).apply(Op::variable);
  const Expr square = base.apply(Op::variable);
  const Expr left = exponent.unless(is_negative, exponent & 1).apply(Op::variable);
  builder.apply(Op::begin_loop);
  const Expr bits = left.apply(Op::read);
  bits.differs(0).apply(Op::exit_unless);
  const Expr factor = square.apply(Op::read);
  product.apply(Op::write, product.apply(Op::read) * factor.where((bits & 1).differs(0), 1));
  square.apply(Op::write, factor * factor);
  left.apply(Op::write, bits >> 1);
  builder.apply(Op::end_loop);
  return product.apply(Op::read).unless(is_negative & magnitude(base).differs(1), 0);
}

Expr magnitude(const Expr& x) {
  if (is_float(x.type())) return x.abs();
  return is_signed(x.type()) ? x.apply(Op::max, -x) : x;
}

Expr sign(const Expr& x) { return x.unless(x.equals(0), 0).unless(x > 0, 1).unless(x < 0, -1); }

Expr sign_bit(const Expr& x) { return x.bit_cast(signed_like(x.type())) < 0; }

Expr log_add_exp(const Expr& a, const Expr& b) {
  const Expr excess = (-(a - b).abs()).apply(Op::exp).apply(Op::log1p);
  return a.apply(Op::max, b) + excess.unless(a.equals(b), std::numbers::ln2);
}

Expr next_after(const Expr& from, const Expr& toward, bool is_half) {
  const auto bits_of = [&](const Expr& x) {
    return is_half ? to_half_bits(x) : x.bit_cast(unsigned_like(x.type()));
  };
  const Expr bits = bits_of(from);
  const Expr smallest = bits_of(from.like(0).with_sign_of(toward)) | 1;
  const Expr stepped =
      (bits + 1).where((from < toward).equals(from > 0), bits - 1).unless(from.equals(0), smallest);
  const Expr next = is_half ? from_half_bits(stepped) : stepped.bit_cast(from.type());
  return next.unless(from.equals(toward) | toward.is_nan(), toward).unless(from.is_nan(), from);
}

Expr to_ordered(const Expr& x, bool nan_is_lowest) {
  const Expr key = flip_negatives(x.bit_cast(signed_like(x.type())));
  return key.unless(x.is_nan(),
                    key.with_bits(nan_is_lowest ? lowest_of(key.type()) : highest_of(key.type())));
}

Expr from_ordered(const Expr& key, Type type) { return flip_negatives(key).bit_cast(type); }

}  // namespace streamfuse::ir
