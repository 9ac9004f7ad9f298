// Reductions, scans and quantiles that skip NaNs.
#include <algorithm>

#include "algorithms/elements.hpp"
#include "array/folds.hpp"

namespace streamfuse {

using namespace detail;

namespace {

bool may_have_nans(const Array& x, std::string_view name) {
  return is_float(real_type(number_type(x, name)));
}

Array filled(const Array& x, double value, std::string_view name) {
  return may_have_nans(x, name) ? where(isnan(x), value, x) : x;
}

/// In the type of the parts of `x`, so that dividing by it does not widen them.
Array count_of_numbers(const Array& x, const Axes& axes, bool keep) {
  return as_type(count_nonzero(!isnan(x), axes, keep), real_type(x.dtype().type()));
}

Array narrowed_like(const Array& result, const Array& x) {
  return x.dtype() == float16 ? astype(result, float16) : result;
}

using Extreme = Array (*)(const Array&, const Axes&, bool);

Array extreme_of(Extreme extreme, double loser, const Array& x, const Axes& axes, bool keep,
                 std::string_view name) {
  const Array result = extreme(filled(x, loser, name), axes, keep);
  return may_have_nans(x, name) ? where(all(isnan(x), axes, keep), nan, result) : result;
}

Array position_of(Extreme extreme, const Array& x, OptionalAxis axis, bool keep, std::string_view name) {
  const Array best = extreme(x, axis ? Axes(*axis) : Axes(), keepdims);
  if (may_have_nans(x, name) && any(isnan(best)).item<bool>()) {
    fail(ErrorKind::value,
         "{}: it needs a number, but a slice of the shape {} has only NaNs; fill them first", name,
         format_shape(x.shape()));
  }
  return argmax(x == best, axis, keep);
}

/// The axes of a statistic as sorted rows, whose NaNs come last.
class SortedRows {
 public:
  SortedRows(const Array& x, const Axes& axes, bool keep, std::string_view name) : shape(x.shape()) {
    const List<int> folded = normalize_axes(axes, x.ndim(), name);
    std::vector<int> order;
    for (int axis = 0; axis < x.ndim(); ++axis) {
      if (std::ranges::count(folded, axis) == 0) order.push_back(axis);
    }
    order.insert(order.end(), folded.begin(), folded.end());
    std::int64_t length = 1;
    for (std::size_t index = folded.size(); index-- > 0;) {
      length *= std::exchange(shape[folded[index]], 1);
      if (!keep) shape.erase(shape.begin() + folded[index]);
    }
    rows_ = sort(permute_dims(x, order).reshape({-1, length}));
    last = stored(maximum(count_nonzero(!isnan(rows_), 1) - 1, 0));
  }

  /// `places` has the rows along its last axis.
  Array at(const Array& places) const {
    const Array starts = positions(Extents{last.size()}, rows_.device()) * rows_.shape().back();
    return as_inexact(pick(rows_, starts + places), "quantile");
  }

  Shape shape;  ///< Of the statistic.
  Array last;   ///< The place of each row's last number, or 0 if it has none.

 private:
  Array rows_;
};

/// Otherwise the plain statistic has the same result, or the same error.
bool needs_skipping(const Array& x, std::string_view name) {
  return is_float(number_type(x, name)) && x.size() > 0;
}

}  // namespace

Array nansum(const Array& x, const Axes& axes, bool keep) { return sum(filled(x, 0, "nansum"), axes, keep); }
Array nanprod(const Array& x, const Axes& axes, bool keep) {
  return prod(filled(x, 1, "nanprod"), axes, keep);
}

Array nanmin(const Array& x, const Axes& axes, bool keep) {
  return extreme_of(min, inf, x, axes, keep, "nanmin");
}
Array nanmax(const Array& x, const Axes& axes, bool keep) {
  return extreme_of(max, -inf, x, axes, keep, "nanmax");
}
Array nanargmin(const Array& x, OptionalAxis axis, bool keep) {
  return position_of(nanmin, x, axis, keep, "nanargmin");
}
Array nanargmax(const Array& x, OptionalAxis axis, bool keep) {
  return position_of(nanmax, x, axis, keep, "nanargmax");
}

Array nanmean(const Array& x, const Axes& axes, bool keep) {
  const Array inexact = as_inexact(x, "nanmean");
  return narrowed_like(nansum(inexact, axes, keep) / count_of_numbers(inexact, axes, keep), x);
}

Array nanvar(const Array& x, const Axes& axes, bool keep, double correction) {
  const Array inexact = as_inexact(x, "nanvar");
  const Array deviation = where(isnan(inexact), 0, inexact - nanmean(inexact, axes, keepdims));
  const Array squares = is_complex(deviation.dtype().type())
                            ? square(real(deviation)) + square(imag(deviation))
                            : square(deviation);
  const Array divisor = count_of_numbers(inexact, axes, keep) - correction;
  return narrowed_like(sum(squares, axes, keep) / where(divisor > 0, divisor, nan), x);
}

Array nanstd(const Array& x, const Axes& axes, bool keep, double correction) {
  return narrowed_like(sqrt(nanvar(as_inexact(x, "nanstd"), axes, keep, correction)), x);
}

Array nancumsum(const Array& x, OptionalAxis axis) {
  return cumulative_sum(filled(axis ? x : flat(x), 0, "nancumsum"), axis);
}
Array nancumprod(const Array& x, OptionalAxis axis) {
  return cumulative_prod(filled(axis ? x : flat(x), 1, "nancumprod"), axis);
}

Array nanmedian(const Array& x, const Axes& axes, bool keep) {
  if (!needs_skipping(x, "nanmedian")) return median(x, axes, keep);
  const SortedRows rows(x, axes, keep, "nanmedian");
  const Array a = rows.at(rows.last >> 1);
  const Array b = rows.at((rows.last + 1) >> 1);
  return narrowed_like(where(isfinite(a + b), (a + b) * 0.5, (a * 0.5) + (b * 0.5)), x).reshape(rows.shape);
}

Array nanquantile(const Array& x, const Array& q, const Axes& axes, bool keep) {
  if (!needs_skipping(x, "nanquantile")) return quantile(x, q, axes, keep);
  const Array shares = stored(as_type(q, float64)).reshape({q.size(), 1});
  if (!all(shares >= 0 && shares <= 1)) {
    fail(ErrorKind::value, "nanquantile: q must be from 0 to 1, but is {}", to_string(q));
  }
  const SortedRows rows(x, axes, keep, "nanquantile");
  const Array place = shares * rows.last;
  const Array a = rows.at(as_type(floor(place), int64));
  const Array b = rows.at(as_type(ceil(place), int64));
  const Array past = as_type(place - floor(place), a.dtype().type());
  // As in `quantile`: from the nearer end, and next to an infinity, that is the result.
  const Array finite = where(past < 0.5, a + ((b - a) * past), b + ((b - a) * (past - 1)));
  const Array blended = where(isfinite(b - a), finite, where(past > 0, (a * (1 - past)) + (b * past), a));
  Shape shape = q.shape();
  shape.insert(shape.end(), rows.shape.begin(), rows.shape.end());
  return narrowed_like(blended, x).reshape(shape);
}

}  // namespace streamfuse
