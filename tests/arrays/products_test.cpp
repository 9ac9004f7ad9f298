#include <complex>

#include "support/arrays.hpp"

namespace support {
namespace {

namespace la = sf::linalg;

Array counting() { return make({2, 3}, {1, 2, 3, 4, 5, 6}); }

TEST(Einsum, OneOperand) {
  const Array square = make({2, 2}, {1, 2, 3, 4});
  EXPECT_ARRAY(sf::einsum("ji", {counting()}), {3, 2}, {1, 4, 2, 5, 3, 6});
  EXPECT_ARRAY(sf::einsum("ii", {square}), {}, {5});
  EXPECT_ARRAY(sf::einsum("i... -> ...", {counting()}), {3}, {5, 7, 9});
  EXPECT_EQ(sf::einsum("ij->", {square}).dtype(), sf::int32);
  sf::einsum("ii->i", {square}).assign(0);
  EXPECT_ARRAY(square, {2, 2}, {0, 2, 3, 0});
}

TEST(Einsum, Contractions) {
  const Array m = counting();
  EXPECT_ARRAY(sf::einsum("ij,kj", {m, m}), {2, 2}, {14, 32, 32, 77});
  EXPECT_ARRAY(sf::einsum("ij,ij->i", {m, m}), {2}, {14, 77});
  EXPECT_ARRAY(sf::einsum("ij,ij->i", {m, m(_, slice(0, 1))}), {2}, {6, 60});
  EXPECT_ARRAY(sf::einsum("i,j->ji", {m[0], m(_, 0)}), {2, 3}, {1, 2, 3, 4, 8, 12});
  EXPECT_ARRAY(sf::einsum(",i", {2, m[0]}), {3}, {2, 4, 6});
  EXPECT_ARRAY(sf::einsum("ij,kj", {m(_, slice(0, 0)), m(_, slice(0, 0))}), {2, 2}, {0, 0, 0, 0});
  const Array a = noise({2, 1, 3, 4}, 1);
  const Array b = noise({5, 4, 2}, 2);
  EXPECT_TRUE(same(sf::einsum("...ij,...jk", {a, b}), sf::matmul(a, b)));
}

TEST(Einsum, TakesTheCheapPairFirst) {
  const std::int64_t size = 2000;
  const Array tall = sf::ones({size, 2}, sf::int32);
  sf::reset_counters();
  const std::int64_t before = sf::counters().peak_bytes;
  const Array result = sf::einsum("ij,kj,k->i", {tall, tall, tall(_, 0)});
  EXPECT_ARRAY(result, {size}, std::vector<double>(size, 2 * size));
  EXPECT_LT(sf::counters().peak_bytes - before, size * size);
}

TEST(Einsum, Errors) {
  const Array m = counting();
  EXPECT_ERROR(value, "is for 2 arrays, but there are 1", sf::einsum("ij,jk", {m}));
  EXPECT_ERROR(value, "'i' names 1 axes, but array 0 has 2", sf::einsum("i", {m}));
  EXPECT_ERROR(value, "letters and at most one '...'", sf::einsum("i..j", {m}));
  EXPECT_ERROR(value, "'j' must have one extent, but has 3 and 2", sf::einsum("ij,jk", {m, m}));
  EXPECT_ERROR(value, "'i' must have one extent", sf::einsum("ii", {m[slice(0, 1)]}));
  EXPECT_ERROR(value, "'k', which no input has", sf::einsum("ij->k", {m}));
  EXPECT_ERROR(value, "'i' more than once", sf::einsum("ij->ii", {m}));
  EXPECT_ERROR(value, "needs a '...'", sf::einsum("i...->i", {m}));
}

TEST(Products, DotInnerKronAndCross) {
  const Array m = counting();
  EXPECT_ARRAY(sf::dot(m, m.transpose()), {2, 2}, {14, 32, 32, 77});
  EXPECT_ARRAY(sf::dot(m, m[0]), {2}, {14, 32});
  EXPECT_ARRAY(sf::inner(m, m), {2, 2}, {14, 32, 32, 77});
  EXPECT_EQ(sf::dot(noise({4, 2, 3}), noise({5, 3, 6})).shape(), (sf::Shape{4, 2, 5, 6}));
  EXPECT_ARRAY(sf::kron(sf::asarray({1, 10}), m), {2, 6}, {1, 2, 3, 10, 20, 30, 4, 5, 6, 40, 50, 60});
  EXPECT_ARRAY(la::cross(m, m[1]), {2, 3}, {-3, 6, -3, 0, 0, 0});
  EXPECT_ARRAY(la::cross(m.transpose(), m[1](_, newaxis), -2), {3, 2}, {-3, 0, 6, 0, -3, 0});
  EXPECT_ERROR(value, "dot: the shapes (2, 3) and (2, 3)", sf::dot(m, m));
  EXPECT_ERROR(value, "must have 3 elements", la::cross(m, m, -2));
}

TEST(Products, Diagonals) {
  const Array m = counting();
  EXPECT_ARRAY(sf::diag(m, 1), {2}, {2, 6});
  EXPECT_ARRAY(la::diagonal(m, -1), {1}, {4});
  EXPECT_ARRAY(la::diagonal(m, INT64_MIN), {0}, {});
  EXPECT_ARRAY(sf::diag(m(_, 0), -1), {3, 3}, {0, 0, 0, 1, 0, 0, 0, 4, 0});
  EXPECT_ARRAY(la::trace(m), {}, {6});
  EXPECT_EQ(la::trace(m).dtype(), sf::int64);
  la::diagonal(m).assign(0);
  EXPECT_ARRAY(m, {2, 3}, {0, 2, 3, 4, 0, 6});
}

TEST(Products, MatrixPowers) {
  const Array step = make({2, 2}, {1, 1, 1, 0});
  EXPECT_ARRAY(la::matrix_power(step, 10), {2, 2}, {89, 55, 55, 34});
  EXPECT_ARRAY(la::matrix_power(step[newaxis], 0), {1, 2, 2}, {1, 0, 0, 1});
  EXPECT_ARRAY(la::matrix_power(step, -2), {2, 2}, {1, -1, -1, 2});
  la::matrix_power(step, 1).assign(0);
  EXPECT_ARRAY(step, {2, 2}, {1, 1, 1, 0});
}

TEST(Norms, OfVectors) {
  const Array v = sf::asarray({3.F, -4.F, 0.F});
  EXPECT_ARRAY(la::vector_norm(v), {}, {5});
  EXPECT_ARRAY(la::vector_norm(v, 0, sf::keepdims, 0), {1}, {2});
  EXPECT_ARRAY(la::norm(v, 1), {}, {7});
  EXPECT_ARRAY(la::norm(v, sf::inf), {}, {4});
  EXPECT_ARRAY(la::norm(v, 3), {}, {std::cbrt(91)}, 1e-5);
  EXPECT_ARRAY(la::norm(v[slice(0, 0)], sf::inf), {}, {0});
  const Array length = la::vector_norm(sf::asarray({std::complex<float>(3, 4)}));
  EXPECT_EQ(length.dtype(), sf::float32);
  EXPECT_ARRAY(length, {}, {5});
  EXPECT_ERROR(value, "a vector's order is a number, not 'fro'", la::norm(v, "fro"));
}

TEST(Norms, OfMatrices) {
  const Array m = counting();
  EXPECT_ARRAY(la::matrix_norm(m, sf::keepdims), {1, 1}, {std::sqrt(91)});
  EXPECT_ARRAY(la::matrix_norm(m, false, 1), {}, {9});
  EXPECT_ARRAY(la::matrix_norm(m, false, -sf::inf), {}, {6});
  EXPECT_ARRAY(la::norm(m[newaxis], 1, {2, 1}, sf::keepdims), {1, 1, 1}, {15});
  EXPECT_ERROR(value, "with either sign, not 3", la::matrix_norm(m, false, 3));
  EXPECT_ERROR(value, "one axis or two", la::norm(m[newaxis], 1));
}

}  // namespace
}  // namespace support
