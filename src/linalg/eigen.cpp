// Eigenvalues and eigenvectors.
#include "linalg/job.hpp"

namespace streamfuse::linalg {
namespace {

constexpr std::string_view no_convergence = "has eigenvalues that did not converge";

/// Returns LAPACK's INFO. The vectors have no columns if they are not wanted.
using Solver = int(const Routine& routine, Matrix& a, Matrix& values, Matrix& vectors);

char task_for(const Matrix& vectors) { return vectors.is_empty() ? 'N' : 'V'; }

int solve_hermitian(const Routine& syevd, Matrix& a, Matrix& values, Matrix& vectors) {
  const int size = a.rows();
  // LAPACK's own count of its workspace would overflow.
  if (!vectors.is_empty()) lapack_size(2.0 * size * (size + 4.0));
  const int info = with_workspace(a.type(), [&](Workspace& room) {
    return is_complex(a.type())
               ? syevd(task_for(vectors), 'L', size, a, size, values, room.numbers, room.number_count,
                       room.reals, room.real_count, room.integers, room.integer_count)
               : syevd(task_for(vectors), 'L', size, a, size, values, room.numbers, room.number_count,
                       room.integers, room.integer_count);
  });
  if (!vectors.is_empty()) vectors = std::move(a);
  return info;
}

int solve_complex(const Routine& geev, Matrix& a, Matrix& values, Matrix& vectors) {
  const int size = a.rows();
  Matrix unused(a.type(), 1);
  const auto call = [&](Workspace& room) {
    return geev('N', task_for(vectors), size, a, size, values, unused, 1, vectors, size, room.numbers,
                room.number_count, room.reals);
  };
  return with_workspace(a.type(), call, 2.0 * size);
}

int solve_real(const Routine& geev, Matrix& a, Matrix& values, Matrix& vectors) {
  const int size = a.rows();
  Matrix reals(a.type(), size);
  Matrix imaginaries(a.type(), size);
  Matrix packed(a.type(), size, vectors.columns());
  Matrix unused(a.type(), 1);
  const int info = with_workspace(a.type(), [&](Workspace& room) {
    return geev('N', task_for(vectors), size, a, size, reals, imaginaries, unused, 1, packed, size,
                room.numbers, room.number_count);
  });
  for (int index = 0; index < size; ++index) {
    values.set(index, 0, {reals(index).real(), imaginaries(index).real()});
  }
  // A conjugate pair has two columns: the real and the imaginary parts of its first vector.
  for (int column = 0; column < vectors.columns();) {
    const bool is_pair = imaginaries(column) != 0.0 && column + 1 < size;
    for (int row = 0; row < size; ++row) {
      const Element element(packed(row, column).real(), is_pair ? packed(row, column + 1).real() : 0);
      vectors.set(row, column, element);
      if (is_pair) vectors.set(row, column + 1, std::conj(element));
    }
    column += is_pair ? 2 : 1;
  }
  return info;
}

struct Method {
  std::string_view routine;
  Solver* solve;
  Type value_type;
  Type vector_type;
};

Method method_for(Type type, bool is_hermitian) {
  if (is_hermitian) return {is_complex(type) ? "heevd" : "syevd", solve_hermitian, real_type(type), type};
  const Type complex = result_type(type, complex64);
  return {"geev", is_complex(type) ? solve_complex : solve_real, complex, complex};
}

Eigen decompose(std::string_view name, const Array& x, bool is_hermitian, bool wants_vectors) {
  require_square(x, name);
  const Job job(name, {x});
  const Input matrices(job, x);
  const int size = matrices.rows();
  const int vector_count = wants_vectors ? size : 0;
  const Method method = method_for(job.type(), is_hermitian);
  const Routine routine(job.type(), method.routine);
  Output all_values(job, method.value_type, {size});
  Output all_vectors(job, method.vector_type, {size, vector_count});
  job.for_each_matrix([&](std::int64_t index) {
    Matrix a = matrices[index];
    if (a.is_empty()) return;
    if (is_hermitian) a.keep_triangle(false);
    const bool is_finite = a.is_finite();
    Matrix values(method.value_type, size, 1, is_finite ? 0 : not_a_number);
    Matrix vectors(method.vector_type, size, vector_count, is_finite ? 0 : not_a_number);
    if (is_finite) {
      const double factor = a.shrink();
      if (method.solve(routine, a, values, vectors) > 0) job.reject(index, no_convergence);
      values.scale(factor);
    }
    all_values.set(index, values);
    all_vectors.set(index, vectors);
  });
  return {all_values.deliver(), all_vectors.deliver()};
}

}  // namespace

Eigen eig(const Array& x) { return decompose("eig", x, false, true); }
Array eigvals(const Array& x) { return decompose("eigvals", x, false, false).eigenvalues; }
Eigen eigh(const Array& x) { return decompose("eigh", x, true, true); }
Array eigvalsh(const Array& x) { return decompose("eigvalsh", x, true, false).eigenvalues; }

}  // namespace streamfuse::linalg
