#include <complex>

#include "arrays/eager.hpp"

namespace support {
namespace {

/// Of int32 batches whose batch extents are equal or 1.
Eager product_of(const Array& left, const Array& right) {
  const Eager a = eager(left);
  const Eager b = eager(right);
  return Eager::tabulate({std::max(a.shape[0], b.shape[0]), a.shape[1], b.shape[2]},
                         [&](const Eager::Position& at) {
                           int total = 0;
                           for (std::int64_t term = 0; term < a.shape[2]; ++term) {
                             total += a({at[0], at[1], term}) * b({at[0], term, at[2]});
                           }
                           return total;
                         });
}

void expect_products(sf::Type type) {
  const Array a = noise({3, 40, 50}, 1);
  const Array b = noise({3, 50, 60}, 2);
  const std::vector<std::function<Array(const Array&)>> views{
      identity, [](const Array& x) { return sf::matrix_transpose(sf::copy(sf::matrix_transpose(x) + 0)); },
      [](const Array& x) { return x(slice(1, 2), slice(5, 35), slice(7, 37)); },
      [](const Array& x) { return x(_, slice(28, _, -2), slice(_, 30, 2)); }};
  for (const auto& view : views) {
    const Array result = sf::matmul(view(sf::astype(a, type)), view(sf::astype(b, type)));
    EXPECT_EQ(result.dtype(), type);
    EXPECT_TRUE(product_of(view(a), view(b)).matches(sf::astype(result, sf::int32)));
  }
  EXPECT_TRUE(product_of(a, b[slice(0, 1)])
                  .matches(sf::astype(sf::matmul(sf::astype(a, type), sf::astype(b[0], type)), sf::int32)));
}

TEST(Linalg, IntegerProducts) { expect_products(sf::int32); }
TEST(Linalg, Float32Products) { expect_products(sf::float32); }

TEST(Linalg, OtherFloatProducts) {
  if (device().name.starts_with("opencl") && device().is_cpu) {
    GTEST_SKIP() << "PoCL takes too long to build CLBlast's kernels for each type";
  }
  for (const sf::Type type : {sf::float16, sf::float64, sf::complex64, sf::complex128}) expect_products(type);
  const std::complex<float> turn(0, 1);
  const Array turns = sf::full({20, 20}, turn, sf::complex64);
  EXPECT_EQ(sf::matmul(turns, turns + 1)(3, 4).item<std::complex<float>>(), std::complex<float>(-20, 20));
}

TEST(Linalg, VectorsAndEmptyMatrices) {
  const Array m = make({2, 3}, {1, 2, 3, 4, 5, 6});
  EXPECT_ARRAY(sf::matmul(m, m[0]), {2}, {14, 32});
  EXPECT_ARRAY(sf::matmul(m(_, 0), m), {3}, {17, 22, 27});
  EXPECT_ARRAY(sf::matmul(m[0], m[1]), {}, {32});
  EXPECT_ARRAY(sf::matmul(m(_, slice(0, 0)), m(slice(0, 0))), {2, 3}, {0, 0, 0, 0, 0, 0});
  EXPECT_ERROR(value, "rows of 3 elements cannot be multiplied by columns of 2", sf::matmul(m, m));
}

TEST(Linalg, Contractions) {
  const Array m = make({2, 3}, {1, 2, 3, 4, 5, 6});
  EXPECT_ARRAY(sf::tensordot(m, m), {}, {91});
  EXPECT_ARRAY(sf::tensordot(m, m, {0}, {0})[2], {3}, {27, 36, 45});
  EXPECT_ARRAY(sf::vecdot(m, m[0]), {2}, {14, 32});
  EXPECT_ARRAY(sf::outer(m(_, 0), m[0]), {2, 3}, {1, 2, 3, 4, 8, 12});
  const Array z = sf::asarray({std::complex<float>(3, 4)});
  EXPECT_EQ(sf::vecdot(z, z).item<std::complex<float>>(), std::complex<float>(25, 0));
}

}  // namespace
}  // namespace support
