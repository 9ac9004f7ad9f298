// The singular value decomposition, and what follows from it.
#include "linalg/job.hpp"

namespace streamfuse::linalg {
namespace {

constexpr std::string_view no_convergence = "has singular values that did not converge";

/// As gesdd spells them.
enum class Vectors : char { none = 'N', reduced = 'S', full = 'A' };

/// Returns LAPACK's INFO.
int factorise(const Routine& gesdd, Vectors wanted, Matrix& a, Matrix& u, Matrix& s, Matrix& vh) {
  const double shorter = s.rows();
  const double longer = std::max(a.rows(), a.columns());
  // LAPACK's own count of its workspace would overflow.
  if (wanted != Vectors::none) lapack_size((shorter * ((4 * shorter) + 7)) + longer);
  const double reals = wanted == Vectors::none
                           ? 7 * shorter
                           : shorter * std::max((5 * shorter) + 7, (2 * (shorter + longer)) + 1);
  const auto call = [&](auto&... room) {
    return gesdd(static_cast<char>(wanted), a.rows(), a.columns(), a, a.leading(), s, u, u.leading(), vh,
                 vh.leading(), room...);
  };
  const double factor = a.shrink();
  const int info = with_workspace(
      a.type(),
      [&](Workspace& room) {
        return is_complex(a.type()) ? call(room.numbers, room.number_count, room.reals, room.integers)
                                    : call(room.numbers, room.number_count, room.integers);
      },
      is_complex(a.type()) ? reals : 0, 8 * shorter);
  s.scale(factor);
  return info;
}

Svd decompose(std::string_view name, const Array& x, Vectors wanted) {
  const Job job(name, {x});
  const Type type = job.type();
  const Input matrices(job, x);
  const int rows = matrices.rows();
  const int columns = matrices.columns();
  const int shorter = std::min(rows, columns);
  const auto vector_count = [&](int side) {
    return wanted == Vectors::full ? side : wanted == Vectors::reduced ? shorter : 0;
  };
  const Routine gesdd(type, "gesdd");
  Output lefts(job, type, {rows, vector_count(rows)});
  Output values(job, real_type(type), {shorter});
  Output rights(job, type, {vector_count(columns), columns});
  job.for_each_matrix([&](std::int64_t index) {
    Matrix a = matrices[index];
    const bool is_finite = a.is_finite();
    // An empty matrix keeps the identities.
    const auto start = [&](int height, int width) {
      return is_finite ? Matrix::identity(type, height, width) : Matrix(type, height, width, not_a_number);
    };
    Matrix u = start(rows, vector_count(rows));
    Matrix s(real_type(type), shorter, 1, not_a_number);
    Matrix vh = start(vector_count(columns), columns);
    if (is_finite && !a.is_empty() && factorise(gesdd, wanted, a, u, s, vh) > 0) {
      job.reject(index, no_convergence);
    }
    lefts.set(index, u);
    values.set(index, s);
    rights.set(index, vh);
  });
  return {lefts.deliver(), values.deliver(), rights.deliver()};
}

/// Which of the singular values of `x` do not count as zero.
Array significant(const Job& job, const Array& x, const Array& values, const std::optional<Array>& rtol) {
  const Shape shape = x.shape();
  const Array tolerance = rtol ? rtol->to(Device()) : job.default_tolerance(shape.end()[-2], shape.back());
  const Array each =
      broadcast_to(detail::as_type(tolerance, real_type(job.type())), Shape(shape.begin(), shape.end() - 2));
  return values > each(ellipsis, newaxis) * values(ellipsis, slice(0, 1));
}

}  // namespace

Svd svd(const Array& x, bool full_matrices) {
  return decompose("svd", x, full_matrices ? Vectors::full : Vectors::reduced);
}

Array svdvals(const Array& x) { return decompose("svdvals", x, Vectors::none).s; }

Array matrix_rank(const Array& x, const std::optional<Array>& rtol) {
  const Job job("matrix_rank", {x});
  const Array values = decompose("matrix_rank", job.fetch(x), Vectors::none).s;
  return job.deliver(count_nonzero(significant(job, x, values, rtol), -1));
}

Array pinv(const Array& x, const std::optional<Array>& rtol) {
  const Job job("pinv", {x});
  const auto [u, s, vh] = decompose("pinv", job.fetch(x), Vectors::reduced);
  const Array weights = where(significant(job, x, s, rtol), 1 / s, 0);
  const Array adjoint = matmul(u * weights(ellipsis, newaxis, _), vh);
  return job.deliver(matrix_transpose(is_complex(job.type()) ? conj(adjoint) : adjoint));
}

}  // namespace streamfuse::linalg
