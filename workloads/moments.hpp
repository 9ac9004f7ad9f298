// The mean and the population standard deviation, in double and in two passes, since the one-pass
// formula cancels when the mean is large. The mean is kept within the data's range, so that equal
// elements have no deviation however their sum rounds.
#pragma once

#include <algorithm>
#include <cmath>

#include "workload.hpp"

namespace workloads {

struct Moments {
  double mean = 0;
  double deviation = 0;
};

inline double mean_within(double sum, double count, double least, double most) {
  return std::isfinite(sum) ? std::clamp(sum / count, least, most) : sum;
}

template <class T>
Moments moments(const sf::Stream<T>& input, std::int64_t size) {
  if (size == 0) return {};
  const auto count = static_cast<double>(size);
  const auto values = input.map([](auto x) { return sf::cast<double>(x); });
  const auto [sum, least, most] = values.summarize(sf::Sum{}, sf::Min{}, sf::Max{});
  const double mean = mean_within(sum, count, least, most);
  const double squares = values.map([mean](auto x) { return (x - mean) * (x - mean); }).sum();
  return {mean, std::sqrt(squares / count)};
}

template <class T>
Moments serial_moments(const std::vector<T>& values) {
  if (values.empty()) return {};
  const auto count = static_cast<double>(values.size());
  // Sums are taken from the first element, or a large mean would drift over many elements.
  const auto origin = static_cast<double>(values.front());
  double sum = 0;
  for (const T x : values) sum += static_cast<double>(x) - origin;
  const double mean = origin + (sum / count);
  double squares = 0;
  for (const T x : values) squares += (static_cast<double>(x) - mean) * (static_cast<double>(x) - mean);
  return {mean, std::sqrt(squares / count)};
}

}  // namespace workloads
