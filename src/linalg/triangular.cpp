// The Cholesky and QR factorisations.
#include "linalg/job.hpp"

namespace streamfuse::linalg {

Array cholesky(const Array& x, bool upper) {
  require_square(x, "cholesky");
  const Job job("cholesky", {x});
  const Input matrices(job, x);
  const int size = matrices.rows();
  const Routine potrf(job.type(), "potrf");
  Output factors(job, job.type(), {size, size});
  job.for_each_matrix([&](std::int64_t index) {
    Matrix a = matrices[index];
    a.keep_triangle(upper);
    if (!a.is_finite()) {
      a = Matrix(job.type(), size, size, not_a_number);
      a.keep_triangle(upper);
    } else if (const int minor = potrf(upper ? 'U' : 'L', size, a, a.leading()); minor > 0) {
      job.reject(index, fmt::format("is not positive definite in its first {0} x {0} elements", minor));
    }
    factors.set(index, a);
  });
  return factors.deliver();
}

Qr qr(const Array& x, std::string_view mode) {
  if (mode != "reduced" && mode != "complete") {
    fail(ErrorKind::value, "qr: the mode is 'reduced' or 'complete', not '{}'", mode);
  }
  const Job job("qr", {x});
  const Type type = job.type();
  const Input matrices(job, x);
  const int rows = matrices.rows();
  const int columns = matrices.columns();
  const int reflectors = std::min(rows, columns);
  const int depth = mode == "complete" ? rows : reflectors;
  const Routine geqrf(type, "geqrf");
  const Routine orgqr(type, is_complex(type) ? "ungqr" : "orgqr");

  // Returns Q, and leaves R in the upper triangle.
  const auto factorise = [&](Matrix& a) {
    if (a.is_empty()) return Matrix::identity(type, rows, depth);
    if (!a.is_finite()) {
      a = Matrix(type, rows, columns, not_a_number);
      return Matrix(type, rows, depth, not_a_number);
    }
    Matrix scales(type, reflectors);
    with_workspace(type, [&](Workspace& room) {
      return geqrf(rows, columns, a, rows, scales, room.numbers, room.number_count);
    });
    Matrix q = a.resized(rows, depth);
    with_workspace(type, [&](Workspace& room) {
      return orgqr(rows, depth, reflectors, q, rows, scales, room.numbers, room.number_count);
    });
    return q;
  };

  Output bases(job, type, {rows, depth});
  Output triangles(job, type, {depth, columns});
  job.for_each_matrix([&](std::int64_t index) {
    Matrix a = matrices[index];
    bases.set(index, factorise(a));
    Matrix r = a.resized(depth, columns);
    r.keep_triangle(true);
    triangles.set(index, r);
  });
  return {bases.deliver(), triangles.deliver()};
}

}  // namespace streamfuse::linalg
