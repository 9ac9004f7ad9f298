#include <cfloat>
#include <complex>

#include "support/arrays.hpp"

namespace support {
namespace {

using sf::inf;
using sf::nan;

Array floats(std::initializer_list<float> values) { return sf::asarray(values); }

TEST(Elementwise, Promotion) {
  const auto type_of = [](const Array& array) { return array.dtype().type(); };
  const auto one = [](sf::Type type) { return sf::ones({1}, type); };
  EXPECT_EQ(sf::result_type(sf::int8, sf::uint8), sf::int16);
  EXPECT_EQ(sf::result_type(sf::int64, sf::uint64), sf::float64);
  EXPECT_EQ(sf::result_type(sf::int16, sf::float16), sf::float32);
  EXPECT_EQ(sf::result_type(sf::int32, sf::complex64), sf::complex128);
  EXPECT_EQ(type_of(one(sf::float32) * 2.5), sf::float32);
  EXPECT_EQ(type_of(one(sf::int8) + 1), sf::int8);
  EXPECT_EQ(type_of(one(sf::int8) * 2.5F), sf::float64);
  EXPECT_EQ(type_of(one(sf::float32) + std::complex<double>(0, 1)), sf::complex64);
  EXPECT_EQ(type_of(one(sf::int8) / one(sf::int8)), sf::float64);
  EXPECT_EQ(type_of(sf::sqrt(one(sf::uint8))), sf::float16);
  EXPECT_EQ(type_of(sf::abs(one(sf::complex64))), sf::float32);
  EXPECT_TRUE(sf::can_cast(sf::uint8, sf::int16) && !sf::can_cast(sf::int8, sf::uint64));
  EXPECT_TRUE(sf::isdtype(sf::float16, "real floating"));
  EXPECT_EQ(sf::finfo(sf::complex64).eps, 0x1p-23);
  EXPECT_EQ(sf::iinfo(sf::int16).min, -32768);
  EXPECT_ERROR(value, "300 does not fit int8", one(sf::int8) + 300);
  EXPECT_ERROR(type, "bitwise_and: it does not take float32", one(sf::float32) & 1);
  EXPECT_ERROR(type, "less: it does not take complex64", one(sf::complex64) < 1);
  EXPECT_ERROR(value, "use sf::all or sf::any", static_cast<bool>(sf::ones({2})));
}

TEST(Elementwise, Integers) {
  const Array a = sf::asarray({-9, 9, -9, 5, INT32_MIN});
  const Array b = sf::asarray({4, -4, -4, 0, -1});
  EXPECT_ARRAY(sf::floor_divide(a, b), {5}, {-3, -3, 2, 0, INT32_MIN});
  EXPECT_ARRAY(a % b, {5}, {3, -3, -1, 0, 0});
  EXPECT_ARRAY(sf::pow(sf::asarray({3, -2, 0, -1, 5}), sf::asarray({4, 31, 0, -3, -1})), {5},
               {81, INT32_MIN, 1, -1, 0});
  EXPECT_ARRAY(sf::sign(a) * sf::clip(b, -2, 1LL << 40), {5}, {-4, -2, 2, 0, 1});
  EXPECT_ARRAY((sf::asarray({-8, 8}) >> 40) + (sf::asarray({3, 3}) << 32), {2}, {-1, 0});
  EXPECT_ARRAY(sf::asarray<std::int8_t>({100}) + 100, {1}, {-56});
  EXPECT_ARRAY(sf::asarray<std::uint8_t>({0, 255}) > -1, {2}, {1, 1});
  EXPECT_ARRAY(sf::asarray({INT64_MAX, INT64_MIN}) < sf::asarray({std::uint64_t{1} << 63}), {2}, {1, 1});
}

TEST(Elementwise, Bools) {
  const Array a = sf::asarray({false, false, true, true});
  const Array b = sf::asarray({false, true, false, true});
  EXPECT_ARRAY(sf::stack({a + b, a * b, a ^ b, ~a, a < b}), {5, 4},
               {0, 1, 1, 1, 0, 0, 0, 1, 0, 1, 1, 0, 1, 1, 0, 0, 0, 1, 0, 0});
  EXPECT_ERROR(type, "subtract: it does not take bool", a - b);
}

TEST(Elementwise, SpecialCasesOfFloats) {
  const Array a = floats({-9, 1, 1, INFINITY, -1, 0});
  const Array b = floats({4, 0.1F, 0, 2, INFINITY, -3});
  EXPECT_ARRAY(sf::floor_divide(a, b), {6}, {-3, 9, inf, inf, 0, 0});
  EXPECT_ARRAY(a % b, {6}, {3, 0.1, nan, nan, inf, 0}, 1e-6);
  EXPECT_ARRAY(sf::signbit(a % b)[5], {}, {1});
  EXPECT_ARRAY(sf::round(floats({0.5, 1.5, -2.5})), {3}, {0, 2, -2});
  EXPECT_ARRAY(sf::sign(floats({-3, 0, NAN})), {3}, {-1, 0, nan});
  EXPECT_ARRAY(sf::logaddexp(floats({-INFINITY, INFINITY, 1000}), floats({-INFINITY, 1, 1000})), {3},
               {-inf, inf, 1000.6931}, 1e-3);
  EXPECT_ARRAY(sf::nextafter(floats({0, 1, -1, INFINITY}), floats({-1, 0, -2, 0})), {4},
               {-0x1p-149, 1 - 0x1p-24, -1 - 0x1p-23, FLT_MAX});
  EXPECT_ARRAY(sf::clip(floats({NAN, -5, 5}), -1, 1), {3}, {nan, -1, 1});
  EXPECT_ARRAY(sf::astype(floats({NAN, INFINITY, -1e10}), sf::int32), {3}, {0, INT32_MAX, INT32_MIN});
}

TEST(Elementwise, EveryFloat16SurvivesAndRoundsToEven) {
  std::vector<std::uint16_t> bits(0x7c00);
  std::iota(bits.begin(), bits.end(), 0);
  std::vector<double> values;
  values.reserve(bits.size());
  for (const int each : bits) {
    values.push_back(each < 1024 ? std::ldexp(each, -24)
                                 : std::ldexp(1024 + (each % 1024), (each / 1024) - 25));
  }
  const Array halves(bits.data(), sf::float16, {std::ssize(bits)});
  EXPECT_ARRAY(sf::astype(-halves, sf::float32) * -1, {0x7c00}, values);

  const Array wide = sf::astype(halves, sf::float32);
  const Array midpoints = (wide[slice(_, -1)] + wide[slice(1, _)]) / 2;
  std::vector<double> even(values.size() - 1);
  for (std::size_t at = 0; at < even.size(); ++at) even[at] = values[at + (at % 2)];
  EXPECT_ARRAY(sf::astype(midpoints, sf::float16), {0x7bff}, even);
  EXPECT_TRUE(same(sf::nextafter(halves[slice(_, -1)], inf), halves[slice(1, _)]));
  EXPECT_ARRAY(sf::astype(floats({65519, 65520, NAN}), sf::float16), {3}, {65504, inf, nan});
  EXPECT_ARRAY(sf::full({1}, 2048, sf::float16) + 1 + 1, {1}, {2048});
  EXPECT_ARRAY(sf::full({1}, 1 + 0x1p-11 + 0x1p-40, sf::float16), {1}, {1 + 0x1p-10});
}

using Exact = std::complex<long double>;

struct Analytic {
  const char* name;
  Array (*ours)(const Array&);
  Exact (*exact)(const Exact&);
};

#define ANALYTIC(name)                                           \
  Analytic {                                                     \
    #name, sf::name, [](const Exact& z) { return std::name(z); } \
  }

/// The standard library follows C's Annex G. Where that leaves a sign open, beside a NaN, so do we.
template <class T>
bool is_close(std::complex<T> z, std::complex<T> result, std::complex<T> wanted) {
  using Limits = std::numeric_limits<T>;
  const bool is_open = std::isnan(std::norm(wanted)) || std::isnan(z.real() - z.real() + z.imag() - z.imag());
  const long double size = std::abs(Exact(std::isfinite(wanted.real()) ? wanted.real() : 0,
                                          std::isfinite(wanted.imag()) ? wanted.imag() : 0));
  const auto agrees = [&](T got, T part) {
    if (!std::isfinite(part)) {
      return std::isnan(part) ? std::isnan(got) : got == part || (is_open && got == -part);
    }
    return std::abs(got - part) <= (20 * Limits::epsilon() * size) + Limits::min() ||
           (std::isnan(std::norm(z)) && got == -part);
  };
  return agrees(result.real(), wanted.real()) && agrees(result.imag(), wanted.imag());
}

template <class T>
void expect_complex_functions() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> parts{0,
                       Limits::denorm_min(),
                       T(1e-10),
                       T(0.3),
                       1,
                       T(1.001),
                       T(2.5),
                       30,
                       85,
                       T(1e12),
                       Limits::max(),
                       Limits::infinity(),
                       Limits::quiet_NaN()};
  for (const T part : std::vector(parts)) parts.push_back(-part);
  std::vector<std::complex<T>> points;
  for (const T re : parts) {
    for (const T im : parts) points.emplace_back(re, im);
  }
  const Array z = sf::asarray(points);
  for (const Analytic& function :
       {ANALYTIC(sqrt), ANALYTIC(exp), ANALYTIC(log), ANALYTIC(sin), ANALYTIC(cos), ANALYTIC(tan),
        ANALYTIC(sinh), ANALYTIC(cosh), ANALYTIC(tanh), ANALYTIC(asin), ANALYTIC(acos), ANALYTIC(atan),
        ANALYTIC(asinh), ANALYTIC(acosh), ANALYTIC(atanh)}) {
    const auto results = function.ours(z).template to_vector<std::complex<T>>();
    for (std::size_t at = 0; at < points.size(); ++at) {
      const auto wanted = static_cast<std::complex<T>>(function.exact(points[at]));
      EXPECT_TRUE(is_close(points[at], results[at], wanted))
          << function.name << points[at] << " is " << results[at] << ", not " << wanted;
    }
  }
}

TEST(Elementwise, Complex64Functions) { expect_complex_functions<float>(); }

TEST(Elementwise, Complex128Functions) {
  if (!is_host()) GTEST_SKIP() << "the formulas are those of complex64, and take long to build";
  expect_complex_functions<double>();
}

TEST(Elementwise, ComplexArithmetic) {
  using Complex = std::complex<float>;
  const Array a = sf::asarray({Complex(3, 4), Complex(1e30, 1e30)});
  const Array b = sf::asarray({Complex(0, 2), Complex(1e30, -1e30)});
  EXPECT_THAT((a / b).to_vector<Complex>(), ElementsAre(Complex(2, -1.5), Complex(0, 1)));
  EXPECT_EQ((a * sf::conj(a) + 1)[0].item<Complex>(), Complex(26, 0));
  EXPECT_NEAR(std::abs(sf::pow(a[0], b[0]).item<Complex>() - std::pow(Complex(3, 4), Complex(0, 2))), 0,
              1e-6);
  const Array tiny = sf::asarray(Complex(1e-10, 1e-10));
  EXPECT_ARRAY(sf::abs(sf::log1p(sf::expm1(tiny)) - tiny), {}, {0}, 1e-16);
  EXPECT_ARRAY(sf::imag(sf::sign(a[0])), {}, {0.8}, 1e-7);
}

}  // namespace
}  // namespace support
