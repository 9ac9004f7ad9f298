// What follows from the LU factorisation with partial pivoting.
#include <numbers>

#include "linalg/job.hpp"

namespace streamfuse::linalg {
namespace {

struct Lu {
  Lu(const Routine& getrf, Matrix matrix)
      : factors(std::move(matrix)), pivots(factors.rows()), is_finite(factors.is_finite()) {
    if (!is_finite || factors.is_empty()) return;
    is_singular = getrf(factors.rows(), factors.rows(), factors, factors.leading(), pivots) > 0;
  }

  Matrix factors;
  std::vector<int> pivots;  ///< Counted from 1.
  bool is_finite;
  bool is_singular = false;
};

/// Exact, unless it overflows or underflows.
Element shifted(Element value, std::int64_t exponent) {
  return {std::scalbln(value.real(), exponent), std::scalbln(value.imag(), exponent)};
}

/// A product whose exponent is kept apart, so that it cannot overflow on the way.
struct Product {
  void multiply(Element factor) { fraction = take_exponent(fraction * take_exponent(factor)); }

  Element take_exponent(Element value) {
    const double largest = std::max(std::abs(value.real()), std::abs(value.imag()));
    if (largest == 0 || !std::isfinite(largest)) return value;
    exponent += std::ilogb(largest);
    return shifted(value, -std::ilogb(largest));
  }

  Element fraction = 1;
  std::int64_t exponent = 0;
};

Product determinant(const Lu& lu) {
  if (!lu.is_finite) return {not_a_number};
  if (lu.is_singular) return {0};
  Product product;
  for (int row = 0; row < lu.factors.rows(); ++row) {
    product.multiply(lu.pivots[row] == row + 1 ? lu.factors(row, row) : -lu.factors(row, row));
  }
  return product;
}

/// With no right sides, the inverses.
Array solve_systems(const Job& job, const Input& matrices, const Input* sides, const Extents& shape) {
  const int size = matrices.rows();
  const Routine getrf(job.type(), "getrf");
  const Routine getrs(job.type(), "getrs");
  Output solutions(job, job.type(), shape);
  if (element_count(shape) == 0) return solutions.deliver();
  Lu lu(getrf, Matrix(job.type(), 0, 0));
  job.for_each_matrix([&](std::int64_t index) {
    if (index == 0 || matrices.source_of(index) != matrices.source_of(index - 1)) {
      lu = Lu(getrf, matrices[index]);
    }
    if (lu.is_singular) job.reject(index, "is singular; use lstsq or pinv for the nearest solution");
    Matrix x = sides != nullptr ? (*sides)[index] : Matrix::identity(job.type(), size, size);
    if (lu.is_finite) {
      getrs('N', size, x.columns(), lu.factors, size, lu.pivots, x, size);
    } else {
      x = Matrix(job.type(), size, x.columns(), not_a_number);
    }
    solutions.set(index, x);
  });
  return solutions.deliver();
}

}  // namespace

Array det(const Array& x) {
  require_square(x, "det");
  const Job job("det", {x});
  const Input matrices(job, x);
  const Routine getrf(job.type(), "getrf");
  Output results(job, job.type(), {});
  job.for_each_matrix([&](std::int64_t index) {
    const auto [fraction, exponent] = determinant(Lu(getrf, matrices[index]));
    results.set(index, Matrix(job.type(), 1, 1, shifted(fraction, exponent)));
  });
  return results.deliver();
}

SignedLog slogdet(const Array& x) {
  require_square(x, "slogdet");
  const Job job("slogdet", {x});
  const Input matrices(job, x);
  const Routine getrf(job.type(), "getrf");
  Output signs(job, job.type(), {});
  Output logarithms(job, real_type(job.type()), {});
  job.for_each_matrix([&](std::int64_t index) {
    const auto [fraction, exponent] = determinant(Lu(getrf, matrices[index]));
    const double magnitude = std::abs(fraction);
    signs.set(index, Matrix(job.type(), 1, 1, magnitude == 0 ? 0 : fraction / magnitude));
    logarithms.set(index,
                   Matrix(real_type(job.type()), 1, 1, std::log(magnitude) + (exponent * std::numbers::ln2)));
  });
  return {signs.deliver(), logarithms.deliver()};
}

Array inv(const Array& x) {
  require_square(x, "inv");
  const Job job("inv", {x});
  const Input matrices(job, x);
  return solve_systems(job, matrices, nullptr, {matrices.rows(), matrices.rows()});
}

Array solve(const Array& a, const Array& b) {
  require_square(a, "solve");
  const Array columns = b.ndim() == 1 ? b(_, newaxis) : b;
  if (b.ndim() == 0 || columns.shape().end()[-2] != a.shape().back()) {
    fail(ErrorKind::value, "solve: the right side must have the {} rows of the matrix, but has the shape {}",
         a.shape().back(), format_shape(b.shape()));
  }
  const Job job("solve", {a, columns});
  const Input sides(job, columns);
  Extents shape{sides.rows(), sides.columns()};
  if (b.ndim() == 1) shape.pop_back();
  return solve_systems(job, Input(job, a), &sides, shape);
}

}  // namespace streamfuse::linalg
