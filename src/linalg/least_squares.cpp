#include "linalg/job.hpp"

namespace streamfuse::linalg {
namespace {

/// Zeroes the columns that LAPACK could not scale, and returns them, so that they do not spoil the others.
std::vector<int> clear_columns_that_are_not_finite(Matrix& sides) {
  std::vector<int> cleared;
  for (int column = 0; column < sides.columns(); ++column) {
    bool is_finite = true;
    for (int row = 0; row < sides.rows(); ++row) is_finite &= std::isfinite(std::abs(sides(row, column)));
    if (is_finite) continue;
    cleared.push_back(column);
    for (int row = 0; row < sides.rows(); ++row) sides.set(row, column, 0);
  }
  return cleared;
}

/// Returns the rank. The solutions take the first rows of `sides`, and the errors the rest.
int fit(const Job& job, Matrix a, Matrix& sides, Matrix& values, double tolerance) {
  if (!a.is_finite()) sides = Matrix(a.type(), sides.rows(), sides.columns(), not_a_number);
  if (!a.is_finite() || a.is_empty()) return 0;
  const std::vector<int> cleared = clear_columns_that_are_not_finite(sides);
  const double factor = a.shrink();
  const Routine gelsd(a.type(), "gelsd");
  Matrix cutoff(real_type(a.type()), 1, 1, tolerance);
  std::vector<int> rank(1);
  const auto call = [&](auto&... room) {
    return gelsd(a.rows(), a.columns(), sides.columns(), a, a.leading(), sides, sides.leading(), values,
                 cutoff, rank, room...);
  };
  sides.scale(1 / factor);
  const int info = with_workspace(a.type(), [&](Workspace& room) {
    return is_complex(a.type()) ? call(room.numbers, room.number_count, room.reals, room.integers)
                                : call(room.numbers, room.number_count, room.integers);
  });
  if (info > 0) job.reject(0, "has singular values that did not converge");
  values.scale(factor);
  for (int column = 0; column < sides.columns(); ++column) {
    for (int row = a.columns(); row < a.rows(); ++row) sides.set(row, column, sides(row, column) * factor);
  }
  for (const int column : cleared) {
    for (int row = 0; row < sides.rows(); ++row) sides.set(row, column, not_a_number);
  }
  return rank.front();
}

Matrix sums_of_squares(const Matrix& sides, int first_row, int count) {
  Matrix sums(real_type(sides.type()), count);
  for (int column = 0; column < count; ++column) {
    double total = 0;
    for (int row = first_row; row < sides.rows(); ++row) total += std::norm(sides(row, column));
    sums.set(column, 0, total);
  }
  return sums;
}

}  // namespace

LeastSquares lstsq(const Array& a, const Array& b, std::optional<double> rcond) {
  if (a.ndim() != 2 || b.ndim() < 1 || b.ndim() > 2 || a.shape().front() != b.shape().front()) {
    fail(ErrorKind::value,
         "lstsq: it takes a matrix, and a vector or a matrix with as many rows, not the shapes {} and {}",
         format_shape(a.shape()), format_shape(b.shape()));
  }
  const Array b_columns = b.ndim() == 1 ? b(_, newaxis) : b;
  const Job job("lstsq", {a, b_columns});
  const Type real = real_type(job.type());
  const Input matrix(job, a);
  const Input given(job, b_columns);
  const int equations = matrix.rows();
  const int unknowns = matrix.columns();
  const int count = given.columns();
  LeastSquares result;
  job.for_each_matrix([&](std::int64_t index) {
    // gelsd wants a right side, even if only the singular values are of use.
    Matrix sides = given[index].resized(std::max(equations, unknowns), std::max(count, 1));
    Matrix values(real, std::min(equations, unknowns), 1, not_a_number);
    result.rank =
        fit(job, matrix[index], sides, values, rcond.value_or(job.default_tolerance(equations, unknowns)));

    const auto deliver = [&](const Matrix& elements, const Extents& shape) {
      Output output(job, elements.type(), shape);
      output.set(index, elements);
      return output.deliver();
    };
    const int residual_count = result.rank == unknowns && equations > unknowns ? count : 0;
    result.solution =
        deliver(sides.resized(unknowns, count), b.ndim() == 1 ? Extents{unknowns} : Extents{unknowns, count});
    result.residuals = deliver(sums_of_squares(sides, unknowns, residual_count), {residual_count});
    result.singular_values = deliver(values, {values.rows()});
  });
  return result;
}

}  // namespace streamfuse::linalg
