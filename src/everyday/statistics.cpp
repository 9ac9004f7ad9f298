// Weighted means, covariances and interpolation.
#include <algorithm>

#include "algorithms/elements.hpp"
#include "array/folds.hpp"

namespace streamfuse {

using namespace detail;

namespace {

/// The weights, with the shape of `x`.
Array spread_over(const Array& weights, const Array& x, const Axes& axes) {
  if (weights.shape() == x.shape()) return weights;
  const Layout& given = layout_of(weights);
  const std::vector<int> named = axes.list.value_or(std::vector<int>());
  Layout layout{layout_of(x).shape, Extents(x.ndim(), 0), given.offset};
  bool fits = axes.list && std::ssize(named) == given.rank();
  for (int index = 0; fits && index < given.rank(); ++index) {
    const int axis = normalize_axis(named[index], x.ndim(), "average");
    fits = given.shape[index] == layout.shape[axis];
    layout.strides[axis] = given.strides[index];
  }
  if (!fits) {
    fail(ErrorKind::value,
         "average: the weights must have the array's shape, {}, or that of the named axes, but have {}",
         format_shape(x.shape()), format_shape(weights.shape()));
  }
  return with_layout(weights, layout);
}

/// A row for each variable, in double precision.
Array variables_of(const Array& x, bool rows_are_variables) {
  if (x.ndim() > 2) {
    fail(ErrorKind::value, "cov: it takes up to two dimensions, not the shape {}; reshape it",
         format_shape(x.shape()));
  }
  const Array wide = as_type(x, result_type(number_type(x, "cov"), float64));
  if (x.ndim() < 2) return wide.reshape({1, x.size()});
  return rows_are_variables ? wide : wide.transpose();
}

Array clipped_to_one(const Array& x) {
  Array result = copy(x);
  real(result).assign(clip(real(x), -1, 1));
  if (is_complex(x.dtype().type())) imag(result).assign(clip(imag(x), -1, 1));
  return result;
}

Array as_real_doubles(const Array& x) {
  if (is_complex(number_type(x, "interp"))) {
    fail(ErrorKind::type, "interp: x and xp must be real, not {}; take sf::real", x.dtype().name());
  }
  return stored(as_type(x, float64));
}

}  // namespace

Array average(const Array& x, const Axes& axes, const std::optional<Array>& weights, bool keep) {
  if (!weights) return mean(x, axes, keep);
  const Type own = number_type(x, "average");
  const Type both = result_type(own, number_type(*weights, "average"));
  const Type type = is_float(real_type(own)) ? both : result_type(both, float64);
  const Array spread = spread_over(as_type(*weights, accumulator_of(type)), x, axes);
  const Array total = sum(spread, axes, keep);
  if (any(total == 0)) {
    fail(ErrorKind::value, "average: it divides by the sum of the weights, which is 0; give other weights");
  }
  return as_type(sum(as_type(x, accumulator_of(type)) * spread, axes, keep) / total, type);
}

Array ptp(const Array& x, const Axes& axes, bool keep) { return max(x, axes, keep) - min(x, axes, keep); }

Array cov(const Array& x, const std::optional<Array>& y, bool rows_are_variables, double correction) {
  Array variables = variables_of(x, rows_are_variables);
  if (variables.shape().front() == 0) return zeros_like(variables(_, slice(0, 0)));
  const std::int64_t observations = variables.shape().back();
  if (y) {
    // As in NumPy, a single row stays a row.
    const Array more = variables_of(*y, rows_are_variables || (y->ndim() == 2 && y->shape().front() == 1));
    if (more.shape().back() != observations) {
      fail(ErrorKind::value, "cov: x and y must have equally many observations, but have {} and {}",
           observations, more.shape().back());
    }
    variables = concat({variables, more});
  }
  const Array deviations = stored(variables - mean(variables, 1, keepdims));
  const double divisor = std::max(static_cast<double>(observations) - correction, 0.0);
  const Array mirrored = is_complex(deviations.dtype().type()) ? conj(deviations) : deviations;
  return squeeze(matmul(deviations, mirrored.transpose()) * (1 / divisor));
}

Array corrcoef(const Array& x, const std::optional<Array>& y, bool rows_are_variables) {
  const Array covariances = stored(cov(x, y, rows_are_variables));
  // NOLINTNEXTLINE(misc-redundant-expression): it is NaN for a variable that never changes
  if (covariances.ndim() == 0) return covariances / covariances;
  const std::int64_t count = covariances.shape().front();
  const Array deviations = sqrt(real(flat(covariances)[slice(_, _, count + 1)]));
  return clipped_to_one(covariances / deviations(_, newaxis) / deviations);
}

Array interp(const Array& x, const Array& xp, const Array& fp, std::optional<double> left,
             std::optional<double> right) {
  const std::int64_t count = length_of(xp, "interp");
  if (count == 0 || length_of(fp, "interp") != count) {
    fail(ErrorKind::value, "interp: xp and fp must have one length, of at least 1, but have {} and {}", count,
         fp.size());
  }
  const Array wanted = as_real_doubles(x);
  const Array knots = as_real_doubles(xp);
  const Array values = stored(as_type(fp, result_type(number_type(fp, "interp"), float64)));
  const Array passed = searchsorted(knots, wanted, Side::right);
  const Array before = maximum(passed - 1, 0);
  const Array after = minimum(passed, count - 1);
  const Array x0 = pick(knots, before);
  const Array x1 = pick(knots, after);
  const Array y0 = pick(values, before);
  const Array y1 = pick(values, after);
  const Array slope = (y1 - y0) / (x1 - x0);
  // Beside an infinite value, the line from one end is NaN and the line from the other may not be.
  const Array from_start = (slope * (wanted - x0)) + y0;
  const Array from_end = where(y0 == y1, y0, (slope * (wanted - x1)) + y1);
  const Array inside = where(wanted == x0, y0, where(isnan(from_start), from_end, from_start));
  const Array above = where(wanted > knots[-1], right ? Array(*right) : y1, inside);
  return where(isnan(wanted), nan, where(wanted < knots[0], left ? Array(*left) : y0, above));
}

}  // namespace streamfuse
