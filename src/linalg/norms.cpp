// Norms. All but those of singular values are reductions, which fuse.
#include <cmath>

#include "linalg/job.hpp"

namespace streamfuse::linalg {

using namespace detail;

namespace {

/// The greatest or the least of numbers that are not negative, of which there may be none.
Array extreme(const Array& x, const Axes& axes, bool keep, bool is_greatest) {
  if (x.size() == 0) return full_like(sum(x, axes, keep), is_greatest ? 0 : inf);
  return is_greatest ? max(x, axes, keep) : min(x, axes, keep);
}

Array squared_magnitudes(const Array& x) {
  return is_complex(x.dtype().type()) ? square(real(x)) + square(imag(x)) : square(x);
}

Array norm_of_floats(const Array& x, const Axes& axes, bool keep, double order) {
  if (order == 2) return sqrt(sum(squared_magnitudes(x), axes, keep));
  if (order == 1) return sum(abs(x), axes, keep);
  if (order == 0) return count_nonzero(x, axes, keep);
  if (std::isinf(order)) return extreme(abs(x), axes, keep, order > 0);
  return pow(sum(pow(abs(x), order), axes, keep), 1 / order);
}

Array norm_of_singular_values(const Array& x, double order) {
  const Job job("matrix_norm", {x});
  return job.deliver(norm_of_floats(svdvals(job.fetch(x)), -1, false, order));
}

Array norm_of_matrices(const Array& x, const NormOrder& order) {
  const double number = order.number.value_or(0);
  if (order.name == "fro") return vector_norm(x, {-2, -1});
  if (order.name == "nuc") return norm_of_singular_values(x, 1);
  if (std::abs(number) == 2) return norm_of_singular_values(x, number * inf);
  if (std::abs(number) != 1 && !std::isinf(number)) {
    fail(ErrorKind::value, "matrix_norm: the order is 'fro', 'nuc', or 1, 2 or inf with either sign, not {}",
         order.number ? fmt::format("{}", number) : fmt::format("'{}'", order.name));
  }
  const Type type = inexact_type(number_type(x, "matrix_norm"));
  const Array sums = sum(abs(as_type(x, working_type(type))), std::isinf(number) ? -1 : -2);
  return as_type(extreme(sums, -1, false, number > 0), real_type(type));
}

}  // namespace

Array vector_norm(const Array& x, const Axes& axes, bool keep, double order) {
  const Type type = inexact_type(number_type(x, "vector_norm"));
  normalize_axes(axes, x.ndim(), "vector_norm");
  return as_type(norm_of_floats(as_type(x, working_type(type)), axes, keep, order), real_type(type));
}

Array matrix_norm(const Array& x, bool keep, const NormOrder& order) {
  require_matrices(x, "matrix_norm");
  const Array norms = norm_of_matrices(x, order);
  return keep ? expand_dims(norms, {-2, -1}) : norms;
}

Array norm(const Array& x, const std::optional<NormOrder>& order, const Axes& axes, bool keep) {
  if (!order && !axes.list) return vector_norm(x, axes, keep);
  const List<int> sorted = normalize_axes(axes, x.ndim(), "norm");
  if (sorted.size() == 2) {
    const Axes pair = axes.list ? axes : Axes{0, 1};
    const Array norms = matrix_norm(moveaxis(x, pair, {-2, -1}), false, order.value_or("fro"));
    return keep ? expand_dims(norms, pair) : norms;
  }
  if (sorted.size() != 1) {
    fail(ErrorKind::value, "norm: it takes one axis or two, not {}; use vector_norm", sorted.size());
  }
  const NormOrder chosen = order.value_or(2);
  if (!chosen.number) fail(ErrorKind::value, "norm: a vector's order is a number, not '{}'", chosen.name);
  return vector_norm(x, axes, keep, *chosen.number);
}

}  // namespace streamfuse::linalg
