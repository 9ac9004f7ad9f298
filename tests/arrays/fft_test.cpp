#include <complex>

#include "support/arrays.hpp"

namespace support {
namespace {

namespace fft = sf::fft;
using Complex = std::complex<double>;

/// Stored, and exact in either precision.
Array signal(const sf::Shape& shape, sf::Type type) {
  const sf::DeviceScope here{sf::Device("cpu")};
  const Array real = sf::astype(noise(shape), sf::float64);
  const Array numbers =
      sf::astype(sf::is_complex(type) ? real + (noise(shape, 2) * Array(Complex(0, 1))) : real, type);
  return numbers.to(sf::Device(device().name));
}

/// On the host, so that checking compiles nothing for the device.
Array doubled(const Array& x) { return sf::astype(x.to(sf::Device("cpu")), sf::complex128); }

/// The definition, summed in extended precision.
Array plain_transform(const Array& x, int axis = -1, int sign = -1) {
  const sf::DeviceScope here{sf::Device("cpu")};
  const Array rows = sf::moveaxis(doubled(x), axis, -1);
  const std::int64_t length = rows.shape().back();
  std::vector<std::complex<long double>> roots(length);
  for (std::int64_t step = 0; step < length; ++step) {
    roots[step] = std::polar(1.0L, sign * 2 * std::numbers::pi_v<long double> * step / length);
  }
  const auto points = rows.to_vector<Complex>();
  std::vector<Complex> terms;
  for (std::int64_t row = 0; row < std::ssize(points); row += length) {
    for (std::int64_t term = 0; term < length; ++term) {
      std::complex<long double> total;
      for (std::int64_t point = 0; point < length; ++point) {
        total += std::complex<long double>(points[row + point]) * roots[term * point % length];
      }
      terms.emplace_back(total);
    }
  }
  return sf::moveaxis(make(rows.shape(), terms), -1, axis);
}

/// Whether the root mean square error is within a few units in the last place.
testing::AssertionResult near(const Array& got, const Array& wanted, double units = 4) {
  if (got.shape() != wanted.shape()) {
    return testing::AssertionFailure() << "the shape is " << testing::PrintToString(got.shape());
  }
  const sf::DeviceScope here{sf::Device("cpu")};
  const auto ours = doubled(got).to_vector<Complex>();
  const auto theirs = doubled(wanted).to_vector<Complex>();
  double error = 0;
  double size = 0;
  for (std::size_t index = 0; index < ours.size(); ++index) {
    error += std::norm(ours[index] - theirs[index]);
    size += std::norm(theirs[index]);
  }
  const double unit = sf::finfo(got.dtype().type()).eps * std::sqrt(size);
  if (std::sqrt(error) <= units * unit) return testing::AssertionSuccess();
  return testing::AssertionFailure() << std::sqrt(error) / unit << " units off, in the shape "
                                     << testing::PrintToString(got.shape());
}

std::vector<sf::Type> complex_types() {
  return is_host() ? std::vector{sf::complex64, sf::complex128} : std::vector{sf::complex64};
}

std::vector<std::int64_t> signal_lengths() {
  if (!is_host()) return {1, 6, 17, 512};
  std::vector<std::int64_t> all(40);
  std::iota(all.begin(), all.end(), 1);
  all.insert(all.end(), {64, 121, 127, 128, 169, 256, 343, 1000, 1009, 1024, 2310});
  return all;
}

TEST(Fft, MatchesTheDefinitionAtAnyLength) {
  for (const sf::Type type : complex_types()) {
    for (const std::int64_t length : signal_lengths()) {
      const Array x = signal({length}, type);
      EXPECT_EQ(fft::fft(x).dtype(), type);
      EXPECT_TRUE(near(fft::fft(x), plain_transform(x)));
      EXPECT_TRUE(near(fft::ifft(x, {}, -1, "forward"), plain_transform(x, -1, 1)));
    }
  }
}

TEST(Fft, RealTransformsAreHalvesOfComplexOnes) {
  for (const sf::Type type : complex_types()) {
    for (const std::int64_t length : is_host() ? signal_lengths() : std::vector<std::int64_t>{5, 16}) {
      const Array x = signal({2, length}, sf::real_type(type));
      const Array terms = fft::rfft(x);
      EXPECT_EQ(terms.dtype(), type);
      EXPECT_TRUE(near(terms, plain_transform(x)(_, slice(_, (length / 2) + 1))));
      EXPECT_EQ(fft::irfft(terms, length).dtype(), x.dtype());
      EXPECT_TRUE(near(fft::irfft(terms, length), x, 6));
    }
  }
}

TEST(Fft, TransformsAnyAxisOfABatch) {
  const std::vector<sf::Shape> shapes{{8, 64, 8}, {70, 12, 3}, {2, 19, 300}, {5, 1, 2}};
  for (const sf::Shape& shape : std::span(shapes).first(is_host() ? shapes.size() : 1)) {
    const Array x = signal(shape, sf::complex64);
    for (const int axis : {0, 1, 2}) EXPECT_TRUE(near(fft::fft(x, {}, axis), plain_transform(x, axis)));
  }
}

TEST(Fft, LargeBatchesGoInGroups) {
  const std::int64_t rows = (large_size() / 512) | 1;
  const Array x = signal({rows, 512}, sf::complex64);
  const Array terms = fft::fft(x);
  EXPECT_TRUE(near(terms[slice(_, _, rows / 2)], plain_transform(x[slice(_, _, rows / 2)])));
  EXPECT_TRUE(near(fft::ifft(terms), x));
}

TEST(Fft, LongSignalsKeepTheirAccuracy) {
  for (const std::int64_t length : {1 << 17, 100'003}) {
    // A lone point's terms are the roots of unity.
    std::vector<std::complex<float>> points(length);
    points[12'345] = 1;
    std::vector<Complex> roots(length);
    for (std::int64_t term = 0; term < length; ++term) {
      roots[term] = std::polar(1.0, -2 * sf::pi * static_cast<double>(term * 12'345 % length) / length);
    }
    EXPECT_TRUE(near(fft::fft(sf::asarray(points)), sf::asarray(roots, sf::Device("cpu"))));
    const Array x = signal({length}, sf::complex64);
    EXPECT_TRUE(near(fft::ifft(fft::fft(x)), x, 6));
  }
}

TEST(Fft, NewLengthsReuseKernels) {
  sf::eval(fft::fft(signal({4096}, sf::complex64)));
  const Array x = signal({32768}, sf::complex64);
  sf::eval(x);
  const auto before = sf::counters();
  sf::eval(fft::ifft(x));
  EXPECT_EQ(sf::counters().launches - before.launches, 5);
  EXPECT_LE(sf::counters().compiles - before.compiles, 1);
}

/// What is left is the same on every device, and would only compile more kernels.
class FftArguments : public testing::Test {
 protected:
  void SetUp() override {
    if (!is_host()) GTEST_SKIP() << "the host covers it";
  }
};

TEST_F(FftArguments, CutPadAndScale) {
  const Array x = signal({3, 10}, sf::complex128);
  EXPECT_TRUE(near(fft::fft(x, 7), plain_transform(x(_, slice(_, 7)))));
  EXPECT_TRUE(near(fft::fft(x, 4, 0, "ortho"), plain_transform(sf::pad(x, {{0, 1}, {0, 0}}), 0) / 2));
  EXPECT_TRUE(near(fft::fft(x, {}, -1, "forward"), plain_transform(x) / 10));
  EXPECT_TRUE(near(fft::ifft(x), plain_transform(x, -1, 1) / 10));
  EXPECT_TRUE(near(fft::fft(sf::flip(x)), plain_transform(sf::flip(x))));
}

TEST_F(FftArguments, SeveralAxes) {
  const Array x = signal({4, 5, 6}, sf::float64);
  const Array all = plain_transform(plain_transform(plain_transform(x, 0), 1), 2);
  EXPECT_TRUE(near(fft::fftn(x), all));
  EXPECT_TRUE(near(fft::ifftn(all), x));
  EXPECT_TRUE(near(fft::rfftn(x), all(_, _, slice(_, 4))));
  EXPECT_TRUE(near(fft::irfftn(fft::rfftn(x)), x));
  const Array outer = plain_transform(plain_transform(x, 0), 2)[slice(_, 3)];
  EXPECT_TRUE(near(fft::rfftn(x, {}, {2, 0}), outer));
  EXPECT_TRUE(near(fft::irfftn(outer, sf::Shape{-1, 4}, {2, 0}), x));
  EXPECT_THAT(fft::fftn(x, sf::Shape{2, 9}).shape(), ElementsAre(4, 2, 9));
}

TEST_F(FftArguments, HermitianSignals) {
  const Array x = signal({9}, sf::float64);
  EXPECT_TRUE(near(fft::ihfft(x), plain_transform(x, -1, 1)[slice(_, 5)] / 9));
  EXPECT_TRUE(near(fft::hfft(fft::ihfft(x), 9), x));
  // The first and last terms count as real.
  EXPECT_ARRAY(fft::hfft(make<Complex>({3}, {{1, 7}, {2, 1}, {3, 9}})), {4}, {8, 0, 0, -4});
  EXPECT_ARRAY(fft::irfft(make<Complex>({1}, {{3, 7}}), 3), {3}, {1, 1, 1});
}

TEST_F(FftArguments, TypesAndEmptyArrays) {
  EXPECT_EQ(fft::fft(noise({4})).dtype(), sf::complex128);
  EXPECT_EQ(fft::rfft(sf::ones({4}, sf::float16)).dtype(), sf::complex64);
  EXPECT_THAT(fft::rfft(sf::zeros({0, 6})).shape(), ElementsAre(0, 4));
  EXPECT_ARRAY(sf::abs(fft::fft(sf::zeros({0}), 2)), {2}, {0, 0});
}

TEST_F(FftArguments, ResultsAreTheirOwn) {
  for (const std::int64_t length : {1, 2, 8}) {
    const Array x = sf::asarray(std::vector(length, 1.0));
    fft::rfft(x)[0] = 5;
    fft::fft(x)[0] = 5;
    EXPECT_ARRAY(x, {length}, std::vector(length, 1.0));
  }
}

TEST_F(FftArguments, FrequenciesAndShifts) {
  EXPECT_ARRAY(fft::fftfreq(4, 0.5), {4}, {0, 0.5, -1, -0.5});
  EXPECT_ARRAY(fft::fftfreq(5, 0.2, sf::float32), {5}, {0, 1, 2, -2, -1});
  EXPECT_ARRAY(fft::rfftfreq(5, 0.2), {3}, {0, 1, 2});
  const Array x = sf::arange(6).reshape({2, 3});
  EXPECT_ARRAY(fft::fftshift(x), {2, 3}, {5, 3, 4, 2, 0, 1});
  EXPECT_ARRAY(fft::ifftshift(x, 1), {2, 3}, {1, 2, 0, 4, 5, 3});
}

TEST_F(FftArguments, Errors) {
  const Array x = sf::ones({4});
  EXPECT_ERROR(value, "fft: it needs at least one point, but the length is -1", fft::fft(x, -1));
  EXPECT_ERROR(value, "irfft: it needs at least one point", fft::irfft(sf::ones({1})));
  EXPECT_ERROR(value, "ifft: there is no norm 'both'", fft::ifft(x, {}, -1, "both"));
  EXPECT_ERROR(index, "fft: there is no axis 1", fft::fft(x, {}, 1));
  EXPECT_ERROR(type, "rfft: it takes real numbers", fft::rfft(fft::fft(x)));
  EXPECT_ERROR(value, "2 lengths do not suit 1 axes", fft::fftn(x, sf::Shape{2, 2}, 0));
  EXPECT_ERROR(value, "it needs an axis to halve", fft::rfftn(sf::asarray(1.0)));
  EXPECT_ERROR(type, "frequencies are real floats", fft::fftfreq(4, 1, sf::int32));
  EXPECT_ERROR(value, "the spacing cannot be 0", fft::rfftfreq(4, 0));
}

}  // namespace
}  // namespace support
