#include <complex>

#include "support/arrays.hpp"

namespace support {
namespace {

namespace la = sf::linalg;
using Complex = std::complex<double>;
constexpr double not_a_number = sf::nan;

/// Operands are made and results are checked on the host, so that a device compiles nothing for that.
class Factorisations : public testing::Test {
 protected:
  Array there(const Array& x) const { return x.to(device_); }
  Array matrix(const sf::Shape& shape, const std::vector<double>& elements) const {
    return there(make(shape, elements));
  }
  Array here(const Array& x) const {
    EXPECT_EQ(x.device(), device_);
    return x.to(sf::Device());
  }

 private:
  sf::Device device_ = sf::default_device();
  sf::DeviceScope on_host_{sf::Device()};
};

constexpr std::array types{sf::float32, sf::float64, sf::complex64, sf::complex128};

Array sample(const sf::Shape& shape, sf::Type type, std::uint32_t seed = 1) {
  const Array reals = noise(shape, seed) + 0.25;
  return sf::astype(sf::is_complex(type) ? reals + (noise(shape, seed + 100) * Complex(0, 1)) : reals, type);
}

Array adjoint(const Array& x) { return sf::matrix_transpose(sf::conj(x)); }
Array row(const Array& x) { return x(sf::ellipsis, newaxis, _); }

testing::AssertionResult near(const Array& got, const Array& wanted) {
  const double tolerance = 2000 * sf::finfo(got.dtype().type()).eps;
  const Array whole = sf::broadcast_to(wanted, got.shape());
  const testing::AssertionResult reals = same(sf::real(got), sf::real(whole), tolerance);
  return reals ? same(sf::imag(got), sf::imag(whole), tolerance) : reals;
}

testing::AssertionResult is_orthonormal(const Array& q) {
  return near(sf::matmul(adjoint(q), q), sf::eye(q.shape().back()));
}

TEST_F(Factorisations, SolveAndInvert) {
  for (const sf::Type type : types) {
    const Array a = sample({2, 1, 4, 4}, type);
    const Array b = sample({3, 4, 2}, type, 2);
    const Array x = here(la::solve(there(a), there(b)));
    EXPECT_EQ(x.shape(), (sf::Shape{2, 3, 4, 2}));
    EXPECT_EQ(x.dtype(), type);
    EXPECT_TRUE(near(sf::matmul(a, x), b));
    EXPECT_TRUE(near(sf::matmul(a, here(la::inv(there(a)))), sf::eye(4)));
  }
  EXPECT_ARRAY(la::solve(matrix({1, 2, 2}, {0, 2, 4, 0}), matrix({2}, {6, 4})), {1, 2}, {1, 3});
}

TEST_F(Factorisations, Determinants) {
  const Array a = matrix({3, 2, 2}, {1, 2, 3, 4, 1, 2, 2, 4, 2, 0, 0, 3});
  EXPECT_ARRAY(la::det(a), {3}, {-2, 0, 6}, 1e-14);
  EXPECT_ARRAY(la::slogdet(a).sign, {3}, {-1, 0, 1});
  EXPECT_ARRAY(la::slogdet(a).logabsdet, {3}, {std::log(2), -sf::inf, std::log(6)}, 1e-14);
  const Array wide_range = there(sf::diag(sf::asarray({1e200, 1e200, 1e-200, 1e-200})));
  EXPECT_ARRAY(la::det(wide_range), {}, {1}, 1e-14);
  const Array turn = there(make<Complex>({2, 2}, {0, {0, 2}, 1, 0}));
  EXPECT_EQ(la::det(turn).item<Complex>(), Complex(0, -2));
  EXPECT_EQ(la::slogdet(turn).sign.item<Complex>(), Complex(0, -1));
  EXPECT_EQ(la::slogdet(turn).logabsdet.dtype(), sf::float64);
}

TEST_F(Factorisations, Cholesky) {
  EXPECT_ARRAY(la::cholesky(matrix({2, 2}, {4, not_a_number, 2, 10})), {2, 2}, {2, 0, 1, 3});
  for (const sf::Type type : types) {
    const Array root = sample({2, 6, 3}, type);
    const Array a = sf::matmul(adjoint(root), root);
    const Array lower = here(la::cholesky(there(a)));
    EXPECT_TRUE(near(sf::matmul(lower, adjoint(lower)), a));
    EXPECT_TRUE(near(here(la::cholesky(there(a), true)), adjoint(lower)));
  }
}

TEST_F(Factorisations, QrAndSvd) {
  for (const sf::Type type : types) {
    for (const sf::Shape& shape : {sf::Shape{2, 19, 3}, sf::Shape{2, 3, 19}}) {
      const Array a = sample(shape, type);
      for (const bool is_full : {false, true}) {
        const auto [q, r] = la::qr(there(a), is_full ? "complete" : "reduced");
        EXPECT_EQ(q.shape(), (sf::Shape{2, shape[1], is_full ? shape[1] : 3}));
        EXPECT_TRUE(is_orthonormal(here(q)));
        EXPECT_TRUE(near(sf::matmul(here(q), sf::triu(here(r))), a));
        EXPECT_TRUE(near(sf::tril(here(r), -1), 0));

        const auto [u, s, vh] = la::svd(there(a), is_full);
        EXPECT_EQ(u.shape(), q.shape());
        EXPECT_EQ(vh.shape(), (sf::Shape{2, is_full ? shape[2] : 3, shape[2]}));
        EXPECT_TRUE(is_orthonormal(here(u)));
        EXPECT_TRUE(is_orthonormal(adjoint(here(vh))));
        EXPECT_TRUE(near(sf::matmul(here(u)(_, _, slice(0, 3)) * row(here(s)), here(vh)(_, slice(0, 3))), a));
        EXPECT_TRUE(near(here(la::svdvals(there(a))), here(s)));
      }
    }
  }
}

TEST_F(Factorisations, Eigenvalues) {
  const Array quarter_turn = here(la::eigvals(matrix({2, 2}, {0, -1, 1, 0})));
  EXPECT_THAT(quarter_turn.to_vector<Complex>(), ElementsAre(Complex(0, 1), Complex(0, -1)));
  EXPECT_ARRAY(la::eigvalsh(matrix({2, 2}, {2, not_a_number, 1, 2})), {2}, {1, 3}, 1e-14);
  for (const sf::Type type : types) {
    const Array a = sample({3, 5, 5}, type);
    const Array hermitian = a + adjoint(a);
    const la::Eigen general = la::eig(there(a));
    const la::Eigen symmetric = la::eigh(there(hermitian));
    EXPECT_EQ(general.eigenvectors.dtype(), sf::result_type(type, sf::complex64));
    EXPECT_EQ(symmetric.eigenvalues.dtype(), sf::real_type(type));
    EXPECT_TRUE(is_orthonormal(here(symmetric.eigenvectors)));
    for (const auto& [x, eigen] : {std::pair(a, general), std::pair(hermitian, symmetric)}) {
      const Array vectors = here(eigen.eigenvectors);
      EXPECT_TRUE(near(sf::matmul(x, vectors), vectors * row(here(eigen.eigenvalues))));
      EXPECT_TRUE(near(la::vector_norm(vectors, -2), 1));
    }
  }
}

TEST_F(Factorisations, RanksAndPseudoInverses) {
  const Array a = matrix({2, 2, 3}, {1, 2, 3, 2, 4, 6, 10, 0, 0, 0, 1, 0});
  EXPECT_ARRAY(la::matrix_rank(a), {2}, {1, 2});
  EXPECT_ARRAY(la::matrix_rank(a, 0.5), {2}, {1, 1});
  EXPECT_ARRAY(la::matrix_rank(a, matrix({2}, {2, 0.01})), {2}, {0, 2});
  EXPECT_ARRAY(here(la::pinv(a))[0] * 70, {3, 2}, {1, 2, 2, 4, 3, 6}, 1e-13);
  EXPECT_ARRAY(here(la::pinv(a, 0.5))[1], {3, 2}, {0.1, 0, 0, 0, 0, 0}, 1e-15);
  const Array z = sample({5, 3}, sf::complex64);
  EXPECT_TRUE(near(sf::matmul(here(la::pinv(there(z))), z), sf::eye(3)));
  const Array stretch = matrix({2, 2}, {0, 3, -4, 0});
  EXPECT_ARRAY(la::matrix_norm(stretch, true, "nuc"), {1, 1}, {7}, 1e-14);
  EXPECT_ARRAY(la::matrix_norm(stretch, false, 2), {}, {4}, 1e-14);
  EXPECT_ARRAY(la::norm(stretch, -2), {}, {3}, 1e-14);
}

TEST_F(Factorisations, LeastSquares) {
  const Array line = matrix({3, 2}, {1, 0, 1, 1, 1, 2});
  const la::LeastSquares fit = la::lstsq(line, matrix({3}, {6, 0, 0}));
  EXPECT_ARRAY(fit.solution, {2}, {5, -3}, 1e-13);
  EXPECT_ARRAY(fit.residuals, {1}, {6}, 1e-13);
  EXPECT_EQ(fit.rank, 2);
  EXPECT_TRUE(same(fit.singular_values, la::svdvals(line), 1e-14));
  EXPECT_ARRAY(la::lstsq(line, matrix({3, 2}, {6, sf::inf, 0, 0, 0, 0})).solution, {2, 2},
               {5, not_a_number, -3, not_a_number}, 1e-13);
  EXPECT_EQ(la::lstsq(line, matrix({3, 0}, {}), 0.9).rank, 1);
  for (const sf::Type type : types) {
    const Array wide = sample({3, 5}, type);
    const Array b = sample({3, 2}, type, 2);
    const la::LeastSquares shortest = la::lstsq(there(wide), there(b));
    EXPECT_TRUE(near(here(shortest.solution), sf::matmul(la::pinv(wide), b)));
    EXPECT_EQ(shortest.residuals.size(), 0);
  }
}

TEST_F(Factorisations, IntegersHalvesAndViews) {
  const Array a = make({2, 2}, {1, 2, 0, 4});
  EXPECT_EQ(la::inv(there(a)).dtype(), sf::float64);
  const Array halves = la::inv(there(sf::astype(a, sf::float16)).transpose());
  EXPECT_EQ(halves.dtype(), sf::float16);
  EXPECT_ARRAY(halves, {2, 2}, {1, 0, -0.5, 0.25});
  EXPECT_EQ(la::eigvals(there(sf::astype(a, sf::float16))).dtype(), sf::complex64);
  EXPECT_EQ(la::solve(there(sample({2, 2}, sf::complex64)), there(a)).dtype(), sf::complex128);
}

const std::vector<std::function<Array(const Array&)>>& functions() {
  static const std::vector<std::function<Array(const Array&)>> all{
      la::det,
      la::inv,
      la::eigvals,
      la::svdvals,
      [](const Array& x) { return la::slogdet(x).logabsdet; },
      [](const Array& x) { return la::cholesky(x); },
      [](const Array& x) { return la::qr(x).q; },
      [](const Array& x) { return la::svd(x).u; },
      [](const Array& x) { return la::eig(x).eigenvectors; },
      [](const Array& x) { return la::eigh(x).eigenvectors; },
      [](const Array& x) { return la::pinv(x); }};
  return all;
}

TEST_F(Factorisations, AMatrixThatIsNotFiniteSpoilsOnlyItself) {
  const Array good = sample({7, 7}, sf::float32) + (50 * sf::eye(7, {}, 0, sf::float32));
  const Array stack = sf::stack({good, good, good});
  stack(0, 3, 2) = not_a_number;
  stack(2, 4, 4) = sf::inf;
  for (const auto& function : functions()) {
    const Array results = sf::real(here(function(there(stack))));
    EXPECT_TRUE(same(results[1], sf::real(here(function(there(good))))));
    EXPECT_TRUE(sf::any(sf::isnan(results[0])) && sf::any(sf::isnan(results[2])));
  }
  EXPECT_ARRAY(la::lstsq(matrix({1, 1}, {sf::inf}), matrix({1}, {1})).solution, {1}, {not_a_number});
  const Array huge = there(make<Complex>({2, 2}, {{1.7e308, 1.7e308}, 0, 0, 1e308}));
  EXPECT_ARRAY(la::svdvals(huge), {2}, {sf::inf, 1e308}, 1e294);
}

TEST_F(Factorisations, EmptyStacksAndMatrices) {
  for (const auto& function : functions()) {
    EXPECT_EQ(function(matrix({0, 3, 3}, {})).size(), 0);
    EXPECT_EQ(function(matrix({2, 0, 0}, {})).shape().front(), 2);
  }
  const Array none = matrix({2, 0}, {});
  EXPECT_ARRAY(la::det(matrix({0, 0}, {})), {}, {1});
  EXPECT_ARRAY(la::qr(none, "complete").q, {2, 2}, {1, 0, 0, 1});
  EXPECT_ARRAY(la::svd(none).u, {2, 2}, {1, 0, 0, 1});
  EXPECT_ARRAY(la::pinv(none), {0, 2}, {});
  EXPECT_ARRAY(la::matrix_rank(none), {}, {0});
  EXPECT_ARRAY(la::matrix_norm(none, false, 2), {}, {0});
  EXPECT_ARRAY(la::lstsq(none, matrix({2}, {3, 4})).residuals, {1}, {25});
  EXPECT_ARRAY(la::lstsq(matrix({0, 2}, {}), matrix({0}, {})).solution, {2}, {0, 0});
}

TEST_F(Factorisations, ExplainSaysWhereTheyRan) {
  const sf::Device device = matrix({0}, {}).device();
  const bool is_on_host = device.is_auto() || device.name() == "cpu";
  for (const auto& function : functions()) {
    EXPECT_THAT(sf::explain(function(matrix({1, 1}, {2}))),
                HasSubstr(is_on_host ? "by LAPACK on the host\n" : "with copies from and to its device"));
  }
}

TEST_F(Factorisations, Errors) {
  const Array stack = matrix({2, 2, 2}, {1, 0, 0, 1, 1, 2, 2, 4});
  const Array wide = matrix({1, 2}, {1, 2});
  EXPECT_ERROR(singular, "inv: the matrix at (1,) is singular", la::inv(stack));
  EXPECT_ERROR(singular, "solve: the matrix is singular", la::solve(matrix({1, 1}, {0}), wide));
  EXPECT_ERROR(singular, "not positive definite in its first 2 x 2", la::cholesky(stack));
  EXPECT_ERROR(value, "det: it takes square matrices, not the shape (1, 2)", la::det(wide));
  EXPECT_ERROR(value, "svd: it takes two dimensions or more", la::svd(wide[0]));
  EXPECT_ERROR(value, "must have the 2 rows", la::solve(stack, wide));
  EXPECT_ERROR(value, "not 'raw'", la::qr(wide, "raw"));
  EXPECT_ERROR(value, "lstsq: it takes a matrix", la::lstsq(stack, wide));
  EXPECT_ERROR(value, "32 bits", la::svdvals(matrix({0, 1LL << 31}, {})));
}

}  // namespace
}  // namespace support
