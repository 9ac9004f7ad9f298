// Each polynomial is a minimax fit for relative error, on the interval that its comment gives,
// with its coefficients rounded to float32 from the lowest up and the rest refitted each time.
#include "ir/polynomials.hpp"

#include <initializer_list>
#include <limits>
#include <numbers>

#include "ir/power.hpp"

namespace streamfuse::ir {

namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr int fraction_bits = 23;
constexpr int exponent_bias = 127;
constexpr float ln2_high = std::numbers::ln2_v<float>;
constexpr auto ln2_low = static_cast<float>(std::numbers::ln2 - ln2_high);

Expr fma(const Expr& a, const auto& b, const auto& c) { return a.apply(Op::fma, b, c); }

/// Highest power first.
Expr horner(const Expr& x, std::initializer_list<float> coefficients) {
  Id sum = x.like(*coefficients.begin()).id;
  for (const float coefficient : std::span(coefficients).subspan(1)) {
    sum = fma(x, Expr{x.builder, sum}, coefficient).id;
  }
  return {x.builder, sum};
}

/// These two pass a NaN through.
Expr at_most(const Expr& x, float limit) { return x.unless(x > limit, limit); }
Expr at_least(const Expr& x, float limit) { return x.unless(x < limit, limit); }

Expr power_of_two(const Expr& exponent) {
  return ((exponent + exponent_bias) << fraction_bits).bit_cast(Type::float32);
}

/// e^x as `fraction` * 2^`exponent`, for x from -104 to 89.
struct Exponential {
  Expr fraction;
  Expr exponent;
  Expr excess;  ///< fraction - 1, before it is rounded

  /// In two steps, so that subnormal results and overflow round once.
  Expr scale(const Expr& value) const {
    const Expr half = exponent >> 1;
    return value * power_of_two(half) * power_of_two(exponent - half);
  }
};

Exponential split_exp(const Expr& x) {
  // Adding this leaves the nearest integer in the low bits.
  constexpr float rounder = 0x1.8p23F;
  const Expr shifted = fma(x, std::numbers::log2e_v<float>, rounder);
  const Expr n = shifted - rounder;
  const Expr r = fma(n, -ln2_low, fma(n, -ln2_high, x));
  // (e^r - 1 - r) / r^2 for |r| <= ln(2) / 2
  const Expr tail = horner(r, {0.00138200994F, 0.00836868025F, 0.0416682735F, 0.166665211F, 0.49999994F});
  return {fma(fma(tail, r, 1), r, 1), shifted.bit_cast(Type::int32) - to_bits(rounder), fma(tail * r, r, r)};
}

Expr exp(const Expr& x) {
  const Exponential parts = split_exp(at_most(at_least(x, -104), 89));
  return parts.scale(parts.fraction);
}

Expr expm1(const Expr& x) {
  const Exponential parts = split_exp(at_most(at_least(x, -20), 89));
  // Halved, so that the scale is finite up to overflow.
  const Expr scale = power_of_two(parts.exponent - 1);
  return (fma(scale, parts.excess, scale - 0.5F) * 2).unless(x.abs() < 0x1p-24F, x);
}

Expr log(const Expr& x) {
  const Expr is_tiny = x < std::numeric_limits<float>::min();
  const Expr bits = x.unless(is_tiny, x * 0x1p23F).bit_cast(Type::int32);
  // x = (1 + f) * 2^exponent, with 1 + f from sqrt(1/2) to sqrt(2)
  const Expr exponent = (bits - to_bits(std::numbers::sqrt2_v<float> / 2)) >> fraction_bits;
  const Expr f = (bits - (exponent << fraction_bits)).bit_cast(Type::float32) - 1;
  const Expr n = exponent.unless(is_tiny, exponent - fraction_bits).cast(Type::float32);
  // (log(1 + f) - f) / f^2
  const Expr tail = horner(f, {-0.0762286186F, 0.129084989F, -0.132446885F, 0.14181219F, -0.166087627F,
                               0.20002F, -0.250016004F, 0.333333254F, -0.499999881F});
  return fma(n, ln2_high, fma(tail * f, f, f))
      .where(x < infinity, x)
      .unless(x < 0, std::numeric_limits<float>::quiet_NaN())
      .unless(x.equals(0), -infinity);
}

Expr erf(const Expr& x) {
  // erf(x) / x - 1 in x^2, for |x| <= 1
  const Expr near = horner(x * x, {7.80690316e-05F, -0.00079978531F, 0.0051871622F, -0.0268533472F,
                                   0.112835787F, -0.37612626F, 0.128379166F});
  const Expr size = at_most(x.apply(Op::abs), 4);
  // log2(erfc(x)) in x - 1, for x from 1 to 4
  const Expr far = horner(size - 1, {0.000195466302F, -0.00237668632F, 0.0139460135F, -0.059698768F,
                                     -1.2164017F, -3.80722141F, -2.66841674F});
  const Exponential parts = split_exp(far * ln2_high);
  const Expr outer = fma(-parts.fraction, power_of_two(parts.exponent), 1).apply(Op::copysign, x);
  return outer.unless(size < 1, fma(near, x, x));
}

Expr erfc(const Expr& x) {
  const Expr size = at_most(x.apply(Op::abs), 10.1F);
  const Expr u = fma(x.like(1) / (size + 2), -4, 1);
  // erfc(x) e^(x^2) (1 + 2x) - 1 in u = (x - 2) / (x + 2), for x from 0 to 10.1
  const Expr excess =
      horner(u, {-0.000401984958F, -0.00123587204F, 0.00130904617F, 0.00863628741F, -0.00805483386F,
                 -0.054205209F, 0.164053813F, -0.166031435F, -0.0927638486F, 0.276978403F});
  const Expr square = size * size;
  const Exponential parts = split_exp(-square);
  // The square's rounding error would be magnified by the exponential.
  const Expr gaussian = fma(fma(-size, size, square), parts.fraction, parts.fraction);
  const Expr positive = parts.scale(fma(excess, gaussian, gaussian) / fma(size, 2, 1));
  return positive.unless(x < 0, x.like(2) - positive);
}

/// A rough root, and one step of Newton's method.
Expr cbrt(const Expr& x) {
  const Expr size = x.abs();
  const Exponential parts = split_exp(log(size) * (1.0F / 3));
  const Expr rough = parts.fraction * power_of_two(parts.exponent);
  const Expr root = fma((size / (rough * rough)) - rough, 1.0F / 3, rough);
  return root.with_sign_of(x).where(size.is_finite() & (size > 0), x);
}

Expr any_log(const Expr& x) { return x.type() == Type::float32 ? log(x) : x.apply(Op::log); }

/// log(1 + t), for t from 0 on. Where `is_large`, it is log(2 t) instead.
Expr log_of_one_plus(const Expr& t, const Expr& is_large) {
  const Expr sum = t + 1;
  const Expr lost = (t - (sum - 1)) / sum;
  return any_log(sum.unless(is_large, t)) + lost.unless(is_large, std::numbers::ln2);
}

/// Beside this, 1 is lost in either precision, and its square still fits.
constexpr double large = 0x1p30;

Expr asinh(const Expr& x) {
  const Expr size = x.abs();
  const Expr excess = (size * size) / (fma(size, size, 1).apply(Op::sqrt) + 1);
  return log_of_one_plus(size.where(size > large, size + excess), size > large).with_sign_of(x);
}

Expr acosh(const Expr& x) {
  const Expr above = x - 1;
  const Expr root = fma(above, above, above * 2).apply(Op::sqrt);
  return log_of_one_plus(x.where(x > large, above + root), x > large)
      .unless(x < 1, std::numeric_limits<float>::quiet_NaN());
}

Expr atanh(const Expr& x) {
  const Expr size = x.abs();
  const Expr ratio = (size * 2) / (x.like(1) - size);
  return (log_of_one_plus(ratio, size.equals(1)) * 0.5)
      .with_sign_of(x)
      .unless(size > 1, std::numeric_limits<float>::quiet_NaN());
}

}  // namespace

std::optional<Expr> polynomial(Op op, const Expr& x, const Expr& y) {
  switch (op) {
    case Op::pow: return power_by_series(x, y);
    case Op::asinh: return asinh(x);
    case Op::acosh: return acosh(x);
    case Op::atanh: return atanh(x);
    default: break;
  }
  if (x.type() != Type::float32) return std::nullopt;
  switch (op) {
    case Op::exp: return exp(x);
    case Op::expm1: return expm1(x);
    case Op::cbrt: return cbrt(x);
    case Op::log: return log(x);
    case Op::erf: return erf(x);
    case Op::erfc: return erfc(x);
    default: return std::nullopt;
  }
}

}  // namespace streamfuse::ir
