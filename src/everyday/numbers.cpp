// Comparing, cleaning and rounding numbers one by one.
#include <cmath>

#include "array/code.hpp"
#include "array/folds.hpp"

namespace streamfuse {

using namespace detail;

namespace {

/// `function` of a real array, or of each part of a complex one.
Array by_parts(const Array& x, const std::function<Array(const Array&)>& function) {
  if (!is_complex(x.dtype().type())) return function(x);
  Code code(std::array{function(real(x)), function(imag(x))});
  return code.map("complex", x.dtype(), joined(code[0], code[1]));
}

/// To a multiple of 10^zeros, with no float in between to lose digits.
Array round_integers(const Array& x, std::int64_t zeros) {
  const Type type = x.dtype().type();
  // Past these, no multiple but zero fits in 64 bits.
  if (zeros > (is_signed(type) ? 18 : 19)) return zeros_like(x);
  std::uint64_t step = 1;
  for (; zeros > 0; --zeros) step *= 10;
  const Array wide = as_type(x, is_signed(type) ? int64 : uint64);
  const Array steps = floor_divide(wide, step);
  const Array goes_up = (wide % step) + (steps & 1) > step / 2;
  return astype(where(goes_up, steps + 1, steps) * step, type);
}

Array round_floats(const Array& x, int decimals) {
  const Array wide = as_inexact(x, "round_to");
  const double factor = std::pow(10.0, std::abs(static_cast<double>(decimals)));
  const Array whole = round(decimals >= 0 ? wide * factor : wide / factor);
  const Array rounded = where(whole == 0, whole, decimals >= 0 ? whole / factor : whole * factor);
  // A number that overflows when it is scaled has no digits that far down.
  return as_type(where(isfinite(whole), rounded, wide), x.dtype().type());
}

}  // namespace

Array nan_to_num(const Array& x, double nan, std::optional<double> posinf, std::optional<double> neginf) {
  const Type type = real_type(number_type(x, "nan_to_num"));
  if (!is_float(type)) return copy(x);
  const FloatInfo limits = finfo(type);
  return by_parts(x, [&](const Array& part) {
    const Array finite = where(part == -inf, neginf.value_or(limits.min), part);
    return where(isnan(part), nan, where(part == inf, posinf.value_or(limits.max), finite));
  });
}

Array isclose(const Array& a, const Array& b, double rtol, double atol, bool equal_nan) {
  const Type common = promote(std::array{a, b}, "isclose");
  const Type type = is_float(real_type(common)) ? common : float64;
  const Array x = as_type(a, type);
  const Array y = as_type(b, type);
  const Array is_close = (abs(x - y) <= atol + (rtol * abs(y)) && isfinite(y)) || x == y;
  return equal_nan ? is_close || (isnan(x) && isnan(y)) : is_close;
}

bool allclose(const Array& a, const Array& b, double rtol, double atol, bool equal_nan) {
  return all(isclose(a, b, rtol, atol, equal_nan)).item<bool>();
}

bool array_equal(const Array& a, const Array& b, bool equal_nan) {
  return a.shape() == b.shape() && all(equal_nan ? a == b || (isnan(a) && isnan(b)) : a == b).item<bool>();
}

Array round_to(const Array& x, int decimals) {
  const Type type = number_type(x, "round_to");
  if (is_float(real_type(type))) {
    return by_parts(x, [&](const Array& part) { return round_floats(part, decimals); });
  }
  return decimals >= 0 ? copy(x) : round_integers(x, -std::int64_t{decimals});
}

Array angle(const Array& z) {
  const Array inexact = as_type(z, floating_type(number_type(z, "angle")));
  return atan2(imag(inexact), real(inexact));
}

}  // namespace streamfuse
