#include "workload.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <limits>
#include <random>

namespace workloads {

std::span<const Workload* const> all() {
  static const std::array list{&sum,  &cumsum,  &zscore,  &outliers, &repeat,
                               &sort, &argsort, &search,  &unique,   &histogram,
                               &topk, &matmul,  &softmax, &stencil,  &transpose};
  return list;
}

Column to_column(const sf::Array& array) {
  if (array.dtype() == sf::float16) return to_column(sf::astype(array, sf::float32));
  return sf::visit(array.dtype().type(), [&]<class T>(T) -> Column {
    if constexpr (std::is_same_v<T, bool>) {
      return sf::stream<bool>(array).map([](auto flag) { return sf::cast<std::uint8_t>(flag); }).to_vector();
    } else {
      return array.to_vector<T>();
    }
  });
}

sf::Array to_array(const Column& column) {
  return std::visit([](const auto& values) { return sf::asarray(values, sf::Device()); }, column);
}

std::size_t size_of(const Column& column) {
  return std::visit([](const auto& values) { return values.size(); }, column);
}

std::string format_element(const Column& column, std::size_t index) {
  return std::visit([&](const auto& values) { return fmt::format("{}", values[index]); }, column);
}

Column normal_samples(std::int64_t size) {
  std::mt19937 generator(1);
  std::normal_distribution<float> normal;
  std::vector<float> samples(size);
  for (float& sample : samples) sample = normal(generator);
  return samples;
}

double rounding_of_sum(const Column& input) {
  return std::visit(
      []<class T>(const std::vector<T>& values) {
        double total = 0;
        for (const T value : values) {
          const double rounding = std::abs(static_cast<double>(value)) * std::numeric_limits<T>::epsilon();
          if (std::isfinite(rounding)) total += rounding;
        }
        return total;
      },
      input);
}

double serial_drift(const Column& input) {
  const double narrowing = std::holds_alternative<std::vector<float>>(input) ? 0x1p-29 : 1;
  return rounding_of_sum(input) * narrowing * static_cast<double>(size_of(input));
}

}  // namespace workloads
