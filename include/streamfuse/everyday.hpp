// NumPy's everyday functions that the Array API standard lacks.
#pragma once

#include <streamfuse/axes.hpp>
#include <streamfuse/creation.hpp>

namespace streamfuse {

/// These skip NaNs. Of nothing but NaNs, the sum is 0, the product is 1, and the others are NaN.
Array nansum(const Array& x, const Axes& axes = {}, bool keep = false);
Array nanprod(const Array& x, const Axes& axes = {}, bool keep = false);
Array nanmin(const Array& x, const Axes& axes = {}, bool keep = false);
Array nanmax(const Array& x, const Axes& axes = {}, bool keep = false);
Array nanmean(const Array& x, const Axes& axes = {}, bool keep = false);
Array nanmedian(const Array& x, const Axes& axes = {}, bool keep = false);
Array nanvar(const Array& x, const Axes& axes = {}, bool keep = false, double correction = 0);
Array nanstd(const Array& x, const Axes& axes = {}, bool keep = false, double correction = 0);
/// The axes of `q` come first in the result.
Array nanquantile(const Array& x, const Array& q, const Axes& axes = {}, bool keep = false);
/// They throw for a slice of nothing but NaNs.
Array nanargmin(const Array& x, OptionalAxis axis = {}, bool keep = false);
Array nanargmax(const Array& x, OptionalAxis axis = {}, bool keep = false);
/// With no axis, over the flattened array.
Array nancumsum(const Array& x, OptionalAxis axis = {});
Array nancumprod(const Array& x, OptionalAxis axis = {});
/// Infinities become the type's finite extremes, unless values are given for them.
Array nan_to_num(const Array& x, double nan = 0, std::optional<double> posinf = {},
                 std::optional<double> neginf = {});

/// `abs(a - b) <= atol + rtol * abs(b)`. An infinity is close only to itself.
Array isclose(const Array& a, const Array& b, double rtol = 1e-5, double atol = 1e-8, bool equal_nan = false);
bool allclose(const Array& a, const Array& b, double rtol = 1e-5, double atol = 1e-8, bool equal_nan = false);
/// Whether they have one shape and equal elements.
bool array_equal(const Array& a, const Array& b, bool equal_nan = false);

/// Direct sums over one dimension, so integers are exact. `mode` is "full", "same" or "valid".
Array convolve(const Array& a, const Array& v, std::string_view mode = "full");
Array correlate(const Array& a, const Array& v, std::string_view mode = "valid");
/// A view with an axis added at the end for each extent of `window`. Writing to elements that overlap throws.
Array sliding_window_view(const Array& x, const Shape& window, const Axes& axes = {});

/// The weights have the shape of `x`, or of its `axes`. It throws if they sum to zero.
Array average(const Array& x, const Axes& axes = {}, const std::optional<Array>& weights = {},
              bool keep = false);
/// The maximum less the minimum.
Array ptp(const Array& x, const Axes& axes = {}, bool keep = false);
/// `y` has further variables.
Array cov(const Array& x, const std::optional<Array>& y = {}, bool rows_are_variables = true,
          double correction = 1);
Array corrcoef(const Array& x, const std::optional<Array>& y = {}, bool rows_are_variables = true);
/// Straight lines through the points (xp, fp), where xp rises. Beyond them: `left` and `right`, or the ends.
Array interp(const Array& x, const Array& xp, const Array& fp, std::optional<double> left = {},
             std::optional<double> right = {});
/// Halves go to the even digit. Negative decimals round to tens, hundreds and so on.
Array round_to(const Array& x, int decimals);
/// In radians, from -pi to pi.
Array angle(const Array& z);

}  // namespace streamfuse
