#include <complex>

#include "arrays/eager.hpp"

namespace support {
namespace {

constexpr double not_a_number = sf::nan;

/// Long rows, short rows, columns, and shapes that must be summed in parts.
std::vector<sf::Shape> matrices() {
  const std::int64_t length = std::min<std::int64_t>(large_size(), 140'001);
  return {{7, 9}, {3, length}, {length, 3}, {length / 300, 300}, {length / 12, 12}};
}

TEST(Reductions, SumAlongEachAxis) {
  for (const sf::Shape& shape : matrices()) {
    const Array x = noise(shape);
    for (const int axis : {0, 1}) {
      const Array total = sf::sum(sf::astype(x, sf::float32), axis, sf::keepdims);
      EXPECT_TRUE(eager(x).fold(axis, wrapping_add).matches(sf::astype(total, sf::int32)))
          << shape[0] << " axis " << axis;
    }
  }
}

TEST(Reductions, ScanAlongEachAxis) {
  for (const sf::Shape& shape : matrices()) {
    const Array x = noise(shape);
    for (const int axis : {0, 1}) {
      EXPECT_TRUE(eager(x).fold(axis, wrapping_add, true).matches(sf::cumulative_sum(x, axis, sf::int32)))
          << shape[0];
    }
  }
}

TEST(Reductions, SeveralAxesOfAView) {
  const Array x = noise({9, 20, large_size() / 200})(slice(1, _), slice(_, _, -1), slice(1, -1));
  const Eager outer = eager(x).fold(0, wrapping_add).fold(2, wrapping_add);
  EXPECT_TRUE(outer.matches(sf::sum(x, {0, -1}, sf::keepdims, sf::int32)));
  EXPECT_TRUE(outer.fold(1, wrapping_add).matches(sf::sum(x, {}, sf::keepdims, sf::int32)));
}

TEST(Reductions, FloatSumsAreAccurateInEveryShape) {
  const std::int64_t length = large_size();
  const Array tenths =
      sf::copy(sf::full({length, 6}, 0.1, sf::float32) + sf::astype(noise({length, 6}) * 0, sf::float32));
  sf::eval(tenths);
  EXPECT_ARRAY(sf::sum(tenths, 0), {6}, std::vector(6, 0.1 * length), 2e-7 * length);
  EXPECT_ARRAY(sf::sum(tenths.reshape({6, length}), 1), {6}, std::vector(6, 0.1 * length), 2e-7 * length);
}

TEST(Reductions, NotANumberAndTies) {
  for (const std::int64_t width : {3, 100}) {
    Array rows = sf::full({3, width}, 2, sf::float32);
    rows(0, 1) = not_a_number;
    rows(slice(0, 2), -1) = 8;
    rows(2, slice(1, _)) = 9;
    EXPECT_ARRAY(sf::max(rows, 1), {3}, {not_a_number, 8, 9});
    EXPECT_ARRAY(sf::argmax(rows, 1), {3}, {1, width - 1.0, 1});
    EXPECT_ARRAY(sf::min(-rows, 1), {3}, {not_a_number, -8, -9});
  }
  EXPECT_ARRAY(sf::argmax(sf::asarray({2.0F, NAN, 8.0F})), {}, {1});
  EXPECT_ARRAY(sf::argmin(sf::asarray({0.0F, -0.0F, 1.0F})), {}, {0});
  EXPECT_ARRAY(sf::argmin(sf::asarray({-1.0F, NAN, NAN})), {}, {1});
  EXPECT_ARRAY(sf::argmax(sf::asarray({1U, UINT32_MAX, 0U})), {}, {1});
  EXPECT_ARRAY(sf::argmax(sf::asarray<std::int64_t>({5, 9, 9, 9})), {}, {1});
  EXPECT_ARRAY(sf::argmin(sf::asarray({2.0, sf::nan, -8.0})), {}, {1});
  EXPECT_ARRAY(sf::argmin(make({2, 3}, {5, 9, 1, 1, 9, 9}), {}, sf::keepdims), {1, 1}, {2});
}

TEST(Reductions, EmptyAxes) {
  const Array none = sf::zeros({3, 0}, sf::float32);
  EXPECT_ARRAY(sf::sum(none, -1), {3}, {0, 0, 0});
  EXPECT_ARRAY(sf::prod(none, -1), {3}, {1, 1, 1});
  EXPECT_ARRAY(sf::all(none), {}, {1});
  EXPECT_ARRAY(sf::mean(none), {}, {not_a_number});
  EXPECT_ARRAY(sf::max(none, 0), {0}, {});
  EXPECT_ARRAY(sf::cumulative_sum(none, 1, {}, true), {3, 1}, {0, 0, 0});
  EXPECT_ERROR(value, "an axis of the shape (3, 0) is empty", sf::max(none, -1));
}

TEST(Reductions, Statistics) {
  const Array x = make<float>({2, 4}, {2, 4, 4, 4, 5, 5, 7, 9});
  EXPECT_ARRAY(sf::mean(x, 1), {2}, {3.5, 6.5});
  EXPECT_ARRAY(sf::stddev(x), {}, {2});
  EXPECT_ARRAY(sf::var(x, 0, false, 1), {4}, {4.5, 0.5, 4.5, 12.5});
  EXPECT_ARRAY(sf::prod(x, 1), {2}, {128, 1575});
  EXPECT_ARRAY(sf::cumulative_prod(x[0], {}, {}, true), {5}, {1, 2, 8, 32, 128});
  EXPECT_ARRAY(sf::diff(x, 1, 2, 0), {2, 3}, {0, -2, 0, -5, 2, 0});
  EXPECT_ARRAY(sf::sum(x, std::vector<int>{}), {2, 4}, {2, 4, 4, 4, 5, 5, 7, 9});
  EXPECT_ERROR(value, "axis 1 is given twice", sf::sum(x, {1, -1}));
  EXPECT_ERROR(index, "there is no axis 2 in 2 dimensions", sf::sum(x, 2));
}

TEST(Reductions, Bools) {
  const Array late = sf::arange(120).reshape({3, 40}) > 70;
  EXPECT_ARRAY(sf::any(late, 1), {3}, {0, 1, 1});
  EXPECT_ARRAY(sf::all(late, 1), {3}, {0, 0, 1});
  EXPECT_ARRAY(sf::count_nonzero(late, 1), {3}, {0, 9, 40});
}

TEST(Reductions, TypesWiden) {
  EXPECT_EQ(sf::sum(sf::full({300}, 200, sf::uint8)).dtype(), sf::uint64);
  EXPECT_ARRAY(sf::sum(sf::full({300}, 200, sf::uint8)), {}, {60000});
  EXPECT_ARRAY(sf::sum(sf::ones({5000}, sf::float16)), {}, {5000});
}

TEST(Reductions, ComplexProducts) {
  using Complex = std::complex<float>;
  const Array turns = sf::full({2, 401}, Complex(0, 1), sf::complex64);
  EXPECT_THAT(sf::prod(turns, 1).to_vector<Complex>(), ElementsAre(Complex(0, 1), Complex(0, 1)));
  EXPECT_EQ(sf::prod(turns).item<Complex>(), Complex(-1, 0));
  EXPECT_EQ(sf::sum(turns, 1)[0].item<Complex>(), Complex(0, 401));
  EXPECT_EQ(sf::cumulative_prod(turns, 1)(1, 2).item<Complex>(), Complex(0, -1));
}

}  // namespace
}  // namespace support
