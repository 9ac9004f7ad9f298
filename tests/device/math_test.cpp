// The bounds in docs/numerics.md, against long double.
#include "support/support.hpp"

namespace support {
namespace {

// X(name, the bound on the CPU, the bound elsewhere, arguments)
// clang-format off
#define STREAMFUSE_MATH(X) \
  X(cbrt, 4, 4, a) X(exp, 2, 3, a) X(exp2, 2, 3, a) X(expm1, 3, 3, a) \
  X(log, 2, 3, a) X(log2, 2, 3, a) X(log10, 2, 3, a) X(log1p, 2, 2, a) \
  X(sin, 2, 4, a) X(cos, 2, 4, a) X(tan, 2, 5, a) X(asin, 2, 4, a) \
  X(acos, 2, 4, a) X(atan, 4, 5, a) X(sinh, 4, 4, a) X(cosh, 4, 4, a) \
  X(tanh, 4, 5, a) X(asinh, 4, 4, a) X(acosh, 4, 4, a) X(atanh, 4, 5, a) \
  X(erf, 2, 16, a) X(erfc, 5, 16, a) X(pow, 2, 16, a, b) X(atan2, 2, 6, a, b) \
  X(hypot, 2, 4, a, b) X(fmod, 0, 0, a, b)
// clang-format on

struct Function {
  const char* name;
  double bound_on_host;
  double bound_elsewhere;
  long double (*exact)(long double, long double);
};

#define STREAMFUSE_DESCRIBE(name, on_host, elsewhere, ...) \
  Function{#name, on_host, elsewhere,                      \
           [](long double a, [[maybe_unused]] long double b) { return std::name(__VA_ARGS__); }},
#define STREAMFUSE_TRACE(name, on_host, elsewhere, ...) sf::name(__VA_ARGS__),

const std::array functions{STREAMFUSE_MATH(STREAMFUSE_DESCRIBE)};

template <class T>
double ulps(T got, long double exact) {
  using Limits = std::numeric_limits<T>;
  const auto rounded = static_cast<T>(exact);
  if (got == rounded || (std::isnan(got) && std::isnan(exact))) return 0;
  if (!std::isfinite(got) || !std::isfinite(rounded)) return INFINITY;
  const int exponent = std::ilogb(std::max(std::abs(rounded), Limits::min()));
  return static_cast<double>(std::abs(got - exact) / std::ldexp(1.0L, exponent - Limits::digits + 1));
}

template <class T>
void expect_bounds() {
  auto inputs = random_values<std::pair<T, T>>(std::min<std::int64_t>(large_size(), 30'000));
  std::mt19937 generator(1);
  std::uniform_real_distribution<T> uniform(-1, 1);
  for (std::size_t index = 0; index < inputs.size(); index += 2) {
    const T reach = std::array<T, 5>{1, 4, 12, 110, 750}[index / 2 % 5];
    inputs[index] = {reach * uniform(generator), 8 * uniform(generator)};
  }
  // Powers near overflow magnify any error in the logarithm.
  for (std::size_t index = 1; index < inputs.size(); index += 8) {
    const T base = 1 + (uniform(generator) / 2);
    inputs[index] = {base, uniform(generator) * std::log(std::numeric_limits<T>::max()) / std::log(base)};
  }
  if (is_host()) inputs[0].first = std::nextafter(std::log(std::numeric_limits<T>::max()), T{0});
  const auto results = sf::stream(inputs)
                           .map([](auto a, auto b) { return std::array{STREAMFUSE_MATH(STREAMFUSE_TRACE)}; })
                           .to_vector();

  for (std::size_t column = 0; column < functions.size(); ++column) {
    const Function& function = functions[column];
    std::vector<double> errors(inputs.size());
    for (std::size_t row = 0; row < inputs.size(); ++row) {
      errors[row] = ulps(results[row][column], function.exact(inputs[row].first, inputs[row].second));
    }
    const auto worst = std::ranges::max_element(errors) - errors.begin();
    EXPECT_LE(errors[worst], is_host() ? function.bound_on_host : function.bound_elsewhere)
        << std::setprecision(18) << function.name << " of " << inputs[worst].first << ", "
        << inputs[worst].second << " gave " << results[worst][column];
  }
}

TEST(Math, Float32) { expect_bounds<float>(); }

TEST(Math, Float64) {
  SKIP_WITHOUT("fp64");
  expect_bounds<double>();
}

TEST(Math, PowersThatFitAreExactOnTheCpu) {
  if (!is_host()) GTEST_SKIP() << "a driver's pow has only its error bound";
  const auto is_wrong = [](auto index) {
    const auto base = (index / 6) - 27;
    const auto exact =
        sf::loop(0, index % 6, std::int64_t{1}, [&](auto, auto product) { return product * base; });
    return sf::pow(sf::cast<float>(base), index % 6) != exact ||
           sf::pow(sf::cast<double>(base), index % 6) != exact;
  };
  EXPECT_EQ(sf::iota(55 * 6).filter(is_wrong).count(), 0);
}

TEST(Math, SumsAreAsAccurateAsPairwise) {
  std::mt19937 generator(1);
  std::uniform_real_distribution<float> uniform(1, 2);
  std::vector<float> values(4 * large_size());
  for (float& value : values) value = uniform(generator);
  const double exact = std::accumulate(values.begin(), values.end(), 0.0);
  EXPECT_NEAR(sf::stream(values).sum(), exact, exact * 0x1p-22);
}

}  // namespace
}  // namespace support
