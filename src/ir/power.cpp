// e^(y log x), with the logarithm carried to about twice the precision as a sum of two floats.
#include "ir/power.hpp"

#include <numbers>

namespace streamfuse::ir {
namespace {

struct Pair {
  Expr high;
  Expr low;
};

Expr fma(const Expr& a, const auto& b, const auto& c) { return a.apply(Op::fma, b, c); }

/// For |a| >= |b|, or a = 0.
Pair exact_sum(const Expr& a, const Expr& b) {
  const Expr sum = a + b;
  return {sum, (a - sum) + b};
}

Pair product(const Pair& a, const Pair& b) {
  const Expr high = a.high * b.high;
  return {high, fma(a.low, b.high, fma(a.high, b.low, fma(a.high, b.high, -high)))};
}

/// The sum of coefficient(k) x^k for k below `terms`.
Expr series(const Expr& x, int terms, double (*coefficient)(int)) {
  Id sum = x.like(coefficient(terms - 1)).id;
  for (int term = terms - 2; term >= 0; --term) sum = fma(x, Expr{x.builder, sum}, coefficient(term)).id;
  return {x.builder, sum};
}

template <class T>
struct Power {
  using Limits = std::numeric_limits<T>;
  static constexpr bool is_single = sizeof(T) == 4;
  static constexpr Type integer = integer_type(sizeof(T), true);
  static constexpr int fraction_bits = Limits::digits - 1;
  /// Its last bits are zero, so that its multiples by an exponent are exact.
  // NOLINTNEXTLINE(modernize-use-std-numbers)
  static constexpr double ln2_high = is_single ? 0x1.62e4p-1 : 0x1.62e42fefa38p-1;
  static constexpr double ln2_low = is_single ? std::numbers::ln2 - ln2_high : 0x1.ef35793c7673p-45;
  static constexpr double two_thirds_low =
      is_single ? (2.0 / 3) - static_cast<double>(2.0F / 3) : 0x1.5555555555555p-55;
  /// Adding this leaves the nearest integer in the low bits.
  static constexpr T rounder = static_cast<T>(3ULL << (fraction_bits - 1));

  /// Of a finite, positive number: 2 atanh(s), where s = (m - 1) / (m + 1) for its part m from sqrt(1/2) to
  /// sqrt(2).
  static Pair log(const Expr& x) {
    const Expr is_tiny = x < Limits::min();
    const Expr bits = x.unless(is_tiny, x * (1 / Limits::epsilon())).bit_cast(integer);
    const Expr exponent = (bits - to_bits(std::numbers::sqrt2_v<T> / 2)) >> fraction_bits;
    const Expr m = (bits - (exponent << fraction_bits)).bit_cast(x.type());
    const Expr n =
        (exponent.unless(is_tiny, exponent - fraction_bits) + to_bits(rounder)).bit_cast(x.type()) - rounder;

    const Expr above = m + 1;
    const Expr inverse = m.like(1) / above;
    const Expr ratio = (m - 1) * inverse;
    const Pair s{ratio, fma(-ratio, m - (above - 1), fma(-ratio, above, m - 1)) * inverse};
    const Pair square = product(s, s);
    const Pair factor = exact_sum(
        x.like(2.0 / 3),
        square.high * series(square.high, is_single ? 4 : 10, [](int k) { return 2.0 / ((2 * k) + 5); }));
    const Pair cubic = product(product(square, s), {factor.high, factor.low + two_thirds_low});
    const Pair own = exact_sum(s.high * 2, cubic.high);
    const Pair whole = exact_sum(n * ln2_high, own.high);
    return exact_sum(whole.high, fma(n, ln2_low, whole.low + fma(s.low, 2, own.low + cubic.low)));
  }

  static Expr exp(const Pair& z) {
    constexpr double limit = is_single ? 110 : 760;
    const Expr is_outside = z.high.abs() > limit;
    const Expr x = z.high.unless(is_outside, z.high.like(limit).with_sign_of(z.high));
    const Expr shifted = fma(x, std::numbers::log2e, rounder);
    const Expr n = shifted - rounder;
    const Pair r = exact_sum(fma(n, -ln2_high, x), fma(n, -ln2_low, z.low.unless(is_outside, 0)));
    const Expr tail = series(r.high, is_single ? 7 : 12, [](int k) {
      double factorial = 1;
      for (int factor = 2; factor <= k + 2; ++factor) factorial *= factor;
      return 1 / factorial;
    });
    const Pair start = exact_sum(x.like(1), r.high);
    const Expr fraction = start.high + fma(r.high * r.high, tail, fma(r.low, start.high, start.low));

    // In two steps, so that subnormal results and overflow round once.
    const Expr exponent = shifted.bit_cast(integer) - to_bits(rounder);
    const auto power_of_two = [&](const Expr& of) {
      return ((of + (Limits::max_exponent - 1)) << fraction_bits).bit_cast(x.type());
    };
    return fraction * power_of_two(exponent >> 1) * power_of_two(exponent - (exponent >> 1));
  }

  static Expr pow(const Expr& x, const Expr& y) {
    const Expr size = x.abs();
    const Pair finite = log(size);
    const Expr logarithm =
        finite.high.where(size.is_finite(), size).unless(size.equals(0), -Limits::infinity());
    const Expr z = y * logarithm;
    const Expr magnitude =
        exp({z, fma(y, finite.low, fma(y, logarithm, -z))}).unless(size.equals(1) & y.is_infinite(), 1);

    const Expr is_whole = y.apply(Op::trunc).equals(y);
    const Expr is_odd = is_whole & (y * 0.5).apply(Op::trunc).differs(y * 0.5);
    return magnitude.unless(is_odd, magnitude.with_sign_of(x))
        .unless((x < 0) & x.is_finite() & (is_whole ^ 1), Limits::quiet_NaN())
        .unless(x.equals(1) | y.equals(0), 1);
  }
};

}  // namespace

Expr power_by_series(const Expr& base, const Expr& exponent) {
  return base.type() == Type::float32 ? Power<float>::pow(base, exponent)
                                      : Power<double>::pow(base, exponent);
}

}  // namespace streamfuse::ir
