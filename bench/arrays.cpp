// Our side of the array cases. The matrices have about SIZE elements.
#include <cmath>
#include <streamfuse/streamfuse.hpp>

#include "harness.hpp"

namespace sf = streamfuse;

namespace {

using sf::_;
using sf::Array;
using sf::slice;

Array softmax(const Array& x) {
  const Array weights = sf::exp(x - sf::max(x, 1, sf::keepdims));
  return weights / sf::sum(weights, 1, sf::keepdims);
}

Array stencil(const Array& u) {
  const sf::Slice inner = slice(1, -1);
  return 0.2 * (u(inner, inner) + u(slice(_, -2), inner) + u(slice(2, _), inner) + u(inner, slice(_, -2)) +
                u(inner, slice(2, _)));
}

Array force(const Array& position) {
  const auto scope = sf::fast_math();
  const Array apart = position(sf::newaxis) - position(_, sf::newaxis);
  const Array squared = sf::sum(apart * apart, -1, sf::keepdims) + 0.01;
  return sf::abs(sf::sum(apart * (1 / (squared * sf::sqrt(squared))), 1));
}

void run(bench::Harness& harness) {
  const sf::Device device(harness.device());
  const sf::DeviceScope scope(device);
  harness.wait = [&] { device.wait(); };
  const auto time = [&](const std::string& name, const auto& make) {
    Array result;
    harness.time(
        name, [&] { sf::eval(result = make()); },
        [&] { return bench::total(sf::astype(result, sf::float64).to_vector<double>()); });
  };
  const auto stored = [](const Array& array) {
    sf::eval(array);
    return array;
  };

  const auto side = static_cast<std::int64_t>(std::sqrt(harness.size()));
  const Array x = sf::asarray(harness.reals(1));
  const auto shaped = [&](std::int64_t rows, std::int64_t columns) {
    return x[slice(_, rows * columns)].reshape({rows, columns});
  };
  const Array square = shaped(side, side);
  const Array y = sf::asarray(harness.reals(2));
  const Array indices = stored(sf::astype(y * (x.size() - 1), sf::int64));

  time("five_operations", [&] { return sf::sqrt(x * 2.5 + y) * x - 1; });
  time("softmax", [&] { return softmax(shaped(4 * side, side / 4)); });
  time("stencil", [&] { return stencil(square); });
  time("force", [&] { return force(shaped(2 * side, 3)); });
  time("matmul", [&] { return sf::matmul(shaped(side / 2, side / 2), shaped(side / 2, side / 2)); });
  time("transpose", [&] { return sf::copy(square.transpose()); });
  time("concat", [&] { return sf::concat({square, square}, 1); });
  time("take", [&] { return sf::take(x, indices); });
  time("astype", [&] { return sf::astype(x, sf::float64); });
  time("to_float16", [&] { return sf::astype(x, sf::float16); });
  time("row_sums", [&] { return sf::sum(square, 1); });
  time("short_row_sums", [&] { return sf::sum(shaped(x.size() / 3, 3), 1); });
  time("column_sums", [&] { return sf::sum(square, 0); });
  time("few_column_sums", [&] { return sf::sum(shaped(x.size() / 3, 3), 0); });
  time("argmax", [&] { return sf::argmax(x); });
  time("row_argmax", [&] { return sf::argmax(square, 1); });
  time("row_cumsum", [&] { return sf::cumulative_sum(square, 1); });
  time("column_cumsum", [&] { return sf::cumulative_sum(square, 0); });
  time("mask", [&] { return Array(x[x > 0.5]); });

  for (const sf::Type type : {sf::float32, sf::float64}) {
    const Array a = stored(sf::astype(x, type));
    const Array b = stored(a + 1);
#define TIME(name, ...) \
  time(#name "_" + std::string(sf::name_of(type)), [&] { return sf::name(__VA_ARGS__); });
    // clang-format off
    TIME(sqrt, a) TIME(cbrt, a) TIME(exp, a) TIME(expm1, a) TIME(log, b) TIME(log2, b) TIME(log10, b) TIME(log1p, a)
    TIME(sin, a) TIME(cos, a) TIME(tan, a) TIME(asin, a) TIME(acos, a) TIME(atan, a) TIME(sinh, a) TIME(cosh, a)
    TIME(tanh, a) TIME(asinh, a) TIME(acosh, b) TIME(atanh, a) TIME(pow, b, a) TIME(atan2, a, b) TIME(hypot, a, b)
    TIME(logaddexp, a, b) TIME(remainder, a, b)
    // clang-format on
  }
}

}  // namespace

int main(int argc, char** argv) { return bench::run_contender("streamfuse", argc, argv, run); }
