#include "ir/complex.hpp"

#include <cmath>
#include <numbers>

namespace streamfuse::ir {

Complex operator*(const Complex& a, const Complex& b) {
  return {(a.re * b.re) - (a.im * b.im), (a.re * b.im) + (a.im * b.re)};
}

/// Smith's method, which does not square the divisor.
Complex operator/(const Complex& a, const Complex& b) {
  const Expr is_wide = b.re.abs() >= b.im.abs();
  const Complex top = a.where(is_wide, {a.im, -a.re});
  const Complex bottom = b.where(is_wide, {b.im, -b.re});
  const Expr ratio = (bottom.im / bottom.re).unless(b.is_zero(), 0);
  const Expr divisor = (bottom.re + (bottom.im * ratio)).unless(b.is_zero(), 0);
  return {(top.re + (top.im * ratio)) / divisor, (top.im - (top.re * ratio)) / divisor};
}

namespace complex {
namespace {

using std::numbers::ln2;
using std::numbers::pi;

constexpr double infinity = std::numeric_limits<double>::infinity();
/// Beside this, 1 is lost in either precision, and its square still fits.
constexpr double large = 0x1p30;

/// i times the conjugate. It turns each hyperbolic function that is odd into its circular one.
Complex swapped(const Complex& z) { return {z.im, z.re}; }

Expr is_large(const Complex& z) { return (z.re.abs() > large) | (z.im.abs() > large); }

/// `large` to the power -2, 0 or 2, which keeps abs() clear of overflow and of subnormals.
Expr rescaling(const Complex& z, double power) {
  const Expr is_small = (z.re.abs() < 1 / large) & (z.im.abs() < 1 / large);
  return z.re.like(1)
      .unless(is_large(z), std::pow(large, -2 * power))
      .unless(is_small, std::pow(large, 2 * power));
}

/// weight * e^x times each part, without overflowing or underflowing before the result does.
Complex times_exp(const Expr& x, const Complex& z, double weight = 1) {
  const Expr is_great = x > 80;
  const Expr factor = x.unless(is_great, x * 0.25).apply(Op::exp);
  const Expr again = factor.where(is_great, 1);
  return z.scaled(factor * weight).scaled(again).scaled(again).scaled(again);
}

Complex on_circle(const Expr& angle) { return {angle.apply(Op::cos), angle.apply(Op::sin)}; }

/// sinh(x) and cosh(x) times a real and an imaginary part.
Complex times_sinh_and_cosh(const Expr& x, const Complex& z) {
  const Complex far = times_exp(x.abs(), {z.re * x.like(1).with_sign_of(x), z.im}, 0.5);
  return far.where(x.abs() > 80, {x.apply(Op::sinh) * z.re, x.apply(Op::cosh) * z.im});
}

struct Roots {
  explicit Roots(const Complex& z)
      : below(sqrt({z.re.like(1) - z.re, -z.im})), above(sqrt({z.re + 1, z.im})) {}

  Complex below;
  Complex above;
};

Expr imaginary_asin(const Complex& z, const Roots& roots) {
  const Expr near = ((roots.below.re * roots.above.im) - (roots.below.im * roots.above.re)).apply(Op::asinh);
  return near.unless(is_large(z), log(z).re + ln2).with_sign_of(z.im);
}

}  // namespace

Complex sqrt(const Complex& z) {
  const Complex scaled = z.scaled(rescaling(z, 1));
  const Expr greater = ((scaled.re.abs() + scaled.abs()) * 0.5).apply(Op::sqrt) * rescaling(z, -0.5);
  const Expr lesser = (z.im.abs() / (greater * 2)).unless(z.is_zero(), 0);
  const Complex root = Complex{greater, lesser}.unless(z.re < 0, {lesser, greater});
  return Complex{root.re, root.im.with_sign_of(z.im)}.unless(z.im.is_infinite(), {z.re.like(infinity), z.im});
}

Complex exp(const Complex& z) {
  const Complex result = times_exp(z.re, on_circle(z.im));
  const Expr no_angle = z.re.is_infinite() & (z.im.is_finite() ^ 1);
  return Complex{result.re.unless(no_angle, z.re), result.im.unless(z.im.equals(0), z.im)}.unless(
      no_angle & (z.re < 0), z.constant(0));
}

Complex expm1(const Complex& z) {
  const Complex whole = exp(z);
  const Expr half_sine = (z.im * 0.5).apply(Op::sin);
  const Expr near = (z.re.apply(Op::expm1) * z.im.apply(Op::cos)) - (half_sine * half_sine * 2);
  // Adding zero turns -0 into the +0 that the Array API asks for.
  return {(near + 0).where(z.re.abs() < 1, whole.re - 1), whole.im};
}

Complex log(const Complex& z) {
  const Expr scale = rescaling(z, 1);
  const Expr size = z.scaled(scale).abs();
  const Expr shift = z.re.like(0).unless(scale < 1, 60 * ln2).unless(scale > 1, -60 * ln2);
  const Expr most = z.re.abs().apply(Op::max, z.im.abs());
  const Expr least = z.re.abs().apply(Op::min, z.im.abs());
  const Expr near_one = (((most - 1) * (most + 1)) + (least * least)).apply(Op::log1p) * 0.5;
  return {near_one.where((most > 0.5) & (most < 2), size.apply(Op::log) + shift),
          z.im.apply(Op::atan2, z.re)};
}

Complex log1p(const Complex& z) {
  const Complex whole = log({z.re + 1, z.im});
  const Expr near = ((z.re * (z.re + 2)) + (z.im * z.im)).apply(Op::log1p) * 0.5;
  return {near.where((z.re.abs() < 0.5) & (z.im.abs() < 0.5), whole.re), whole.im};
}

Complex pow(const Complex& base, const Complex& exponent) {
  return exp(exponent * log(base))
      .unless(base.is_zero() & (exponent.re > 0), base.constant(0))
      .unless(exponent.is_zero(), base.constant(1));
}

Complex sinh(const Complex& z) {
  const Complex result = times_sinh_and_cosh(z.re, on_circle(z.im));
  const Expr keeps_real = (z.re.equals(0) | z.re.is_infinite()) & (z.im.is_finite() ^ 1);
  return {result.re.unless(keeps_real, z.re), result.im.unless(z.im.equals(0), z.im)};
}

Complex cosh(const Complex& z) {
  const Complex result = swapped(times_sinh_and_cosh(z.re, swapped(on_circle(z.im))));
  const Expr no_angle = z.im.is_finite() ^ 1;
  return {result.re.unless(no_angle & z.re.is_infinite(), infinity),
          result.im.unless(z.im.equals(0), z.im * z.re.like(1).with_sign_of(z.re))
              .unless(no_angle & z.re.equals(0), z.re)};
}

Complex tanh(const Complex& z) {
  const Expr tangent = z.im.apply(Op::tan);
  const Expr secant_squared = (tangent * tangent) + 1;
  const Expr sine = z.re.apply(Op::sinh);
  const Expr divisor = (secant_squared * sine * sine) + 1;
  const Complex near{secant_squared * z.re.apply(Op::cosh) * sine / divisor, tangent / divisor};
  const Expr fading = (tangent / secant_squared * 4) * (z.re.abs() * -2).apply(Op::exp);
  const Complex far{z.re.like(1).with_sign_of(z.re),
                    fading.unless(z.re.is_infinite(), z.im.like(0).with_sign_of(z.im))};
  const Complex result = far.where((z.re.abs() > 20) & (z.im.is_finite() | z.re.is_infinite()), near);
  return {result.re.unless(z.re.equals(0), z.re), result.im.unless(z.im.equals(0), z.im)};
}

Complex sin(const Complex& z) { return swapped(sinh(swapped(z))); }
Complex cos(const Complex& z) { return cosh({-z.im, z.re}); }
Complex tan(const Complex& z) { return swapped(tanh(swapped(z))); }

Complex asin(const Complex& z) {
  const Roots roots(z);
  const Expr cosine = (roots.below.re * roots.above.re) - (roots.below.im * roots.above.im);
  return {z.re.apply(Op::atan2, cosine.unless(is_large(z), z.im.abs())).unless(z.re.equals(0), z.re),
          imaginary_asin(z, roots)};
}

Complex acos(const Complex& z) {
  const Roots roots(z);
  const Expr angle = (roots.below.re.apply(Op::atan2, roots.above.re) * 2)
                         .unless(is_large(z), z.im.abs().apply(Op::atan2, z.re));
  return {angle.unless(z.re.equals(0), pi / 2), -imaginary_asin(z, roots)};
}

Complex atan(const Complex& z) { return swapped(atanh(swapped(z))); }
Complex asinh(const Complex& z) { return swapped(asin(swapped(z))); }

Complex acosh(const Complex& z) {
  const Complex angle = acos(z);
  return {angle.im.abs(), angle.re.with_sign_of(z.im)};
}

Complex atanh(const Complex& z) {
  const Expr x = z.re.abs();
  const Expr gap = x.like(1) - x;
  const Expr square = z.im * z.im;
  const Expr at_pole = (x.like(ln2) - z.im.abs().apply(Op::log)) * 0.5;
  const Expr real = ((x * 4 / ((gap * gap) + square)).apply(Op::log1p) * 0.25)
                        .unless(gap.equals(0) & (z.im.abs() < 1 / large), at_pole);
  const Complex near{real.unless(x.equals(0), 0),
                     (z.im * 2).apply(Op::atan2, (gap * (x + 1)) - square) * 0.5};
  const Expr half_size = z.scaled(0.5).abs();
  const Complex far{(x * 0.25 / half_size / half_size).unless(half_size.is_infinite(), 0),
                    x.like(pi / 2).with_sign_of(z.im).unless(z.im.is_nan(), z.im)};
  const Complex result = far.where(half_size > large * large, near);
  return {result.re.with_sign_of(z.re), result.im};
}

}  // namespace complex
}  // namespace streamfuse::ir
