// Products, and the Array API's linalg extension.
#pragma once

#include <streamfuse/array.hpp>
#include <streamfuse/axes.hpp>
#include <streamfuse/creation.hpp>

namespace streamfuse {

/// Leading axes are a batch, and broadcast. Floats go to OpenBLAS, cuBLAS or CLBlast, if it is there.
Array matmul(const Array& a, const Array& b);
/// Contracts the last `count` axes of `a` with the first of `b`.
Array tensordot(const Array& a, const Array& b, int count = 2);
Array tensordot(const Array& a, const Array& b, const std::vector<int>& a_axes,
                const std::vector<int>& b_axes);
/// It conjugates `a`.
Array vecdot(const Array& a, const Array& b, int axis = -1);
Array outer(const Array& a, const Array& b);

// As in NumPy.

/// `sf::einsum("...ij,...jk->...ik", {a, b})`. With one operand and nothing to sum, it is a view.
Array einsum(std::string_view subscripts, const std::vector<Array>& operands);
/// Contracts the last axis of `a` with the last but one of `b`, or with its only one.
Array dot(const Array& a, const Array& b);
/// Contracts the last axis of each.
Array inner(const Array& a, const Array& b);
Array kron(const Array& a, const Array& b);
/// A view of a matrix's diagonal, or a new matrix with a vector on its diagonal.
Array diag(const Array& x, std::int64_t diagonal = 0);

}  // namespace streamfuse

/// The last two axes are a matrix, and the others a stack of them. Factorisations run at once, by LAPACK on
/// the host, and throw ErrorKind::singular for a matrix that has none.
namespace streamfuse::linalg {

struct Eigen {
  Array eigenvalues;
  Array eigenvectors;  ///< In columns.
};

struct Qr {
  Array q;
  Array r;
};

struct Svd {
  Array u;
  Array s;  ///< Falling.
  Array vh;
};

struct SignedLog {
  Array sign;
  Array logabsdet;
};

struct LeastSquares {
  Array solution;
  Array residuals;  ///< Sums of squares. Empty unless the matrix is tall and has full rank.
  std::int64_t rank = 0;
  Array singular_values;
};

/// A number, "fro" or "nuc".
struct NormOrder {
  NormOrder(Number auto order) : number(static_cast<double>(order)) {}
  NormOrder(const char* order) : name(order) {}
  NormOrder(std::string order) : name(std::move(order)) {}

  std::optional<double> number;
  std::string name;
};

/// It reads only the triangle that it returns.
Array cholesky(const Array& x, bool upper = false);
/// `mode` is "reduced" or "complete".
Qr qr(const Array& x, std::string_view mode = "reduced");
Svd svd(const Array& x, bool full_matrices = true);
Array svdvals(const Array& x);
/// The results are complex, even for a real matrix.
Eigen eig(const Array& x);
Array eigvals(const Array& x);
/// Of a Hermitian matrix, given by its lower triangle. The eigenvalues rise.
Eigen eigh(const Array& x);
Array eigvalsh(const Array& x);

Array det(const Array& x);
SignedLog slogdet(const Array& x);
Array inv(const Array& x);
/// `b` is a vector if it has one dimension, and otherwise a stack of matrices that broadcasts with `a`.
Array solve(const Array& a, const Array& b);
Array matrix_power(const Array& x, std::int64_t n);

// Singular values up to `rtol` or `rcond` times the largest count as zero. By default that is the type's
// epsilon times the longer side.

Array matrix_rank(const Array& x, const std::optional<Array>& rtol = {});
Array pinv(const Array& x, const std::optional<Array>& rtol = {});
/// For one matrix, the shortest x that brings `a x` nearest to `b`.
LeastSquares lstsq(const Array& a, const Array& b, std::optional<double> rcond = {});

/// `order` is "fro", "nuc", or 1, 2 or sf::inf with either sign.
Array matrix_norm(const Array& x, bool keep = false, const NormOrder& order = "fro");
Array vector_norm(const Array& x, const Axes& axes = {}, bool keep = false, double order = 2);
/// NumPy's: a vector norm over one axis, or a matrix norm over two.
Array norm(const Array& x, const std::optional<NormOrder>& order = {}, const Axes& axes = {},
           bool keep = false);

Array cross(const Array& a, const Array& b, int axis = -1);
/// A view.
Array diagonal(const Array& x, std::int64_t offset = 0);
Array trace(const Array& x, std::int64_t offset = 0, OptionalType type = {});

}  // namespace streamfuse::linalg
