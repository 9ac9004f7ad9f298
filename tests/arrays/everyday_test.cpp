#include <complex>

#include "support/arrays.hpp"

namespace support {
namespace {

using Complex = std::complex<double>;
constexpr double gap = sf::nan;
using sf::inf;

/// Its last row has no numbers.
Array readings() { return make<double>({3, 4}, {4, gap, 1, 7, gap, 2, -inf, 6, gap, gap, gap, gap}); }

TEST(EverydayKernels, ConvolvingStoresNoProducts) {
  const std::int64_t length = large_size() / 10;
  const Array signal = noise({length});
  const Array taps = noise({100}, 2);
  const auto points = signal.to_vector<int>();
  const auto weights = taps.to_vector<int>();
  std::vector<int> wanted(length + 99);
  for (std::int64_t point = 0; point < length; ++point) {
    for (int tap = 0; tap < 100; ++tap) wanted[point + tap] += points[point] * weights[tap];
  }
  const auto before = sf::counters().peak_bytes;
  EXPECT_EQ(sf::convolve(signal, taps).to_vector<int>(), wanted);
  EXPECT_LT(sf::counters().peak_bytes - before, length * 100);
}

TEST(EverydayKernels, MediansSkipNans) {
  EXPECT_ARRAY(sf::nanmedian(make<float>({2, 3}, {4, gap, 1, 3, 9, 5}), 1), {2}, {2.5, 5});
}

/// These are composed of operations that are tested on every device.
class Everyday : public testing::Test {
 protected:
  void SetUp() override {
    if (!is_host()) GTEST_SKIP() << "the host covers it";
  }
};

TEST_F(Everyday, ReductionsSkipNans) {
  const Array x = readings();
  EXPECT_ARRAY(sf::nansum(x, 1), {3}, {12, -inf, 0});
  EXPECT_ARRAY(sf::nanprod(x, 1, sf::keepdims), {3, 1}, {28, -inf, 1});
  EXPECT_ARRAY(sf::nanmin(x, 1), {3}, {1, -inf, gap});
  EXPECT_ARRAY(sf::nanmax(x), {}, {7});
  EXPECT_ARRAY(sf::nanmean(x, 1), {3}, {4, -inf, gap});
  EXPECT_ARRAY(sf::nanvar(x, 1), {3}, {6, gap, gap});
  EXPECT_ARRAY(sf::nanstd(x[0], {}, false, 1), {}, {3});
  EXPECT_ARRAY(sf::nanvar(x[0], {}, false, 3), {}, {gap});
  EXPECT_ARRAY(sf::nancumsum(x[0]), {4}, {4, 4, 5, 12});
  EXPECT_ARRAY(sf::nancumprod(x(slice(_, 2), slice(_, 2))), {4}, {4, 4, 4, 8});
  EXPECT_ARRAY(sf::nanmean(sf::arange(4)), {}, {1.5});
  EXPECT_EQ(sf::nanstd(sf::astype(x, sf::float16)).dtype(), sf::float16);
  EXPECT_EQ(sf::nanmean(sf::astype(x, sf::complex64)).dtype(), sf::complex64);
}

TEST_F(Everyday, PositionsSkipNans) {
  EXPECT_ARRAY(sf::nanargmin(readings(), 0), {4}, {0, 1, 1, 1});
  EXPECT_ARRAY(sf::nanargmax(readings()), {}, {3});
  EXPECT_ARRAY(sf::nanargmin(sf::asarray({gap, inf})), {}, {1});
  EXPECT_ERROR(value, "has only NaNs", sf::nanargmax(readings(), 1));
}

TEST_F(Everyday, QuantilesSkipNans) {
  const Array x = readings();
  EXPECT_ARRAY(sf::nanmedian(x, 1), {3}, {4, 2, gap});
  EXPECT_ARRAY(sf::nanmedian(-x, {}, sf::keepdims), {1, 1}, {-3});
  EXPECT_ARRAY(sf::nanquantile(x, sf::asarray({0.25, 1.0}), 1), {2, 3}, {2.5, -inf, gap, 7, 6, gap});
  EXPECT_ARRAY(sf::nanquantile(x, 0.5, 0), {4}, {4, 2, -inf, 6.5});
  EXPECT_ARRAY(sf::nanmedian(sf::arange(4)), {}, {1.5});
  EXPECT_ERROR(value, "q must be from 0 to 1", sf::nanquantile(x, 1.5));
}

TEST_F(Everyday, ReplacesWhatIsNotFinite) {
  const Array x = sf::astype(sf::asarray({gap, inf, -inf, 2.0}), sf::float32);
  constexpr double most = std::numeric_limits<float>::max();
  EXPECT_ARRAY(sf::nan_to_num(x), {4}, {0, most, -most, 2});
  EXPECT_ARRAY(sf::nan_to_num(x, inf, -inf, 5), {4}, {inf, -inf, 5, 2});
  EXPECT_EQ(sf::nan_to_num(sf::asarray(Complex(gap, 3)), 1).item<Complex>(), Complex(1, 3));
}

TEST_F(Everyday, Compares) {
  const Array a = sf::asarray({1.0, 1.0, inf, inf, gap, 1.0});
  const Array b = sf::asarray({1.000001, 1.001, inf, -inf, gap, inf});
  EXPECT_ARRAY(sf::isclose(a, b), {6}, {1, 0, 1, 0, 0, 0});
  EXPECT_ARRAY(sf::isclose(a, b, 0, 0.01, true), {6}, {1, 1, 1, 0, 1, 0});
  EXPECT_TRUE(sf::allclose(sf::asarray<std::uint8_t>({3, 5}), 4, 0, 1));
  EXPECT_FALSE(sf::array_equal(a, a));
  EXPECT_TRUE(sf::array_equal(a, a, true));
  EXPECT_FALSE(sf::array_equal(sf::ones({2}), sf::ones({1, 2})));
}

TEST_F(Everyday, ConvolvesAndCorrelates) {
  const Array a = sf::asarray({1, 2, 3, 4, 5});
  const Array v = sf::asarray({1, 10});
  EXPECT_ARRAY(sf::convolve(a, v), {6}, {1, 12, 23, 34, 45, 50});
  EXPECT_ARRAY(sf::convolve(v, a, "same"), {5}, {1, 12, 23, 34, 45});
  EXPECT_ARRAY(sf::correlate(a, v), {4}, {21, 32, 43, 54});
  EXPECT_ARRAY(sf::correlate(v, a, "same"), {5}, {54, 43, 32, 21, 10});
  EXPECT_ARRAY(sf::convolve(a, 2), {5}, {2, 4, 6, 8, 10});
  EXPECT_ARRAY(sf::convolve(a > 4, v > 0), {6}, {0, 0, 0, 0, 1, 1});
  EXPECT_ARRAY(sf::convolve(sf::ones({2}), sf::asarray({inf, 1.0})), {3}, {inf, inf, 1});
  EXPECT_EQ(sf::correlate(Complex(2, 0), Complex(0, 1)).item<Complex>(), Complex(0, -2));
  EXPECT_ERROR(value, "there is no mode 'all'", sf::convolve(a, v, "all"));
  EXPECT_ERROR(value, "each array needs an element", sf::correlate(a, sf::zeros({0})));
}

TEST_F(Everyday, WindowsAreViewsThatRefuseOverlappingWrites) {
  const Array x = sf::arange(6).reshape({2, 3});
  const Array windows = sf::sliding_window_view(x, {2}, 1);
  EXPECT_ARRAY(windows, {2, 2, 2}, {0, 1, 1, 2, 3, 4, 4, 5});
  EXPECT_ERROR(value, "cannot be written", windows[0] = 1);
  windows(1, 1) = 9;
  EXPECT_ARRAY(x, {2, 3}, {0, 1, 2, 3, 9, 9});
  EXPECT_ARRAY(sf::sum(sf::sliding_window_view(x, {2, 2}), {2, 3}), {1, 2}, {13, 21});
  EXPECT_ERROR(value, "must be from 0 to its axis's, 2, but is 3", sf::sliding_window_view(x, {3, 1}));
  EXPECT_ERROR(value, "does not suit 2 axes", sf::sliding_window_view(x, {2}));
}

TEST_F(Everyday, AveragesAndRanges) {
  const Array x = sf::arange(6).reshape({2, 3});
  EXPECT_ARRAY(sf::average(x), {}, {2.5});
  EXPECT_ARRAY(sf::average(x, 0, sf::asarray({3, 1})), {3}, {0.75, 1.75, 2.75});
  EXPECT_ARRAY(sf::average(x, {1, 0}, x.transpose(), sf::keepdims), {1, 1}, {55.0 / 15});
  EXPECT_ARRAY(sf::ptp(x, 1), {2}, {2, 2});
  EXPECT_ERROR(value, "the weights must have", sf::average(x, 1, sf::ones({2})));
  EXPECT_ERROR(value, "which is 0", sf::average(x, 0, sf::asarray({1, -1})));
}

TEST_F(Everyday, Covariances) {
  const Array x = make({2, 3}, {0, 1, 2, 4, 2, 0});
  EXPECT_ARRAY(sf::cov(x), {2, 2}, {1, -2, -2, 4});
  EXPECT_ARRAY(sf::cov(x.transpose(), {}, false, 2), {2, 2}, {2, -4, -4, 8});
  EXPECT_ARRAY(sf::cov(x[1]), {}, {4});
  EXPECT_ARRAY(sf::corrcoef(x[0], x[1]), {2, 2}, {1, -1, -1, 1});
  EXPECT_ARRAY(sf::imag(sf::corrcoef(x[0], x[0] * Complex(0, 1))), {2, 2}, {0, -1, 1, 0});
  EXPECT_ERROR(value, "equally many observations", sf::cov(x, sf::ones({2})));
  EXPECT_ERROR(value, "up to two dimensions", sf::cov(sf::ones({2, 2, 2})));
}

TEST_F(Everyday, Interpolates) {
  const Array x = make<double>({2, 3}, {0, 1, 2.5, 4, 9, gap});
  const Array knots = sf::asarray({1, 2, 4});
  EXPECT_ARRAY(sf::interp(x, knots, sf::asarray({10, 20, 0})), {2, 3}, {10, 10, 15, 0, 0, gap});
  EXPECT_ARRAY(sf::interp(x, knots, sf::asarray({1.0, inf, 0.0}), -1, -2), {2, 3}, {-1, 1, inf, 0, -2, gap});
  EXPECT_ARRAY(sf::interp(3, knots, knots), {}, {3});
  EXPECT_ERROR(value, "must have one length", sf::interp(x, knots, sf::ones({2})));
  EXPECT_ERROR(type, "must be real", sf::interp(Complex(1, 1), knots, knots));
}

TEST_F(Everyday, RoundsToDecimals) {
  EXPECT_ARRAY(sf::round_to(sf::asarray({0.125, -2.678, 1e308, gap}), 2), {4}, {0.12, -2.68, 1e308, gap});
  EXPECT_ARRAY(sf::round_to(sf::asarray({250.0, 351.0}), -2), {2}, {200, 400});
  EXPECT_ARRAY(sf::round_to(sf::asarray({0.0, 1.5}), 400), {2}, {0, 1.5});
  EXPECT_ARRAY(sf::round_to(sf::asarray({0.0, 1.5}), -400), {2}, {0, 0});
  EXPECT_ARRAY(sf::round_to(sf::asarray({15, 25, -25, -26, 4}), -1), {5}, {20, 20, -20, -30, 0});
  EXPECT_EQ(sf::round_to(sf::asarray(INT64_MAX - 3), -1).item<std::int64_t>(), INT64_MAX - 7);
}

TEST_F(Everyday, Angles) {
  EXPECT_ARRAY(sf::angle(sf::asarray({Complex(0, 2), Complex(1, -1)})), {2}, {sf::pi / 2, -sf::pi / 4},
               1e-15);
  EXPECT_ARRAY(sf::angle(sf::asarray({3, -3})), {2}, {0, sf::pi}, 1e-15);
}

}  // namespace
}  // namespace support
