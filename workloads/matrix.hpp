// What the algorithms on matrices share. They compute in float32 if they are given it, and otherwise in
// float64.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "workload.hpp"

namespace workloads {

inline sf::Array as_reals(const sf::Array& matrix) {
  return sf::is_float(matrix.dtype().type()) ? matrix : sf::astype(matrix, sf::float64);
}

/// Calls `function(values, results, rows)`, with results of the type that as_reals gives.
void with_reals(const Column& input, std::size_t columns, Column& output, const auto& function) {
  std::visit(
      [&]<class T>(const std::vector<T>& values) {
        function(values, reuse<Real<T>>(output), values.size() / columns);
      },
      input);
}

inline double epsilon_of(const Column& input) {
  return std::visit(
      []<class T>(const std::vector<T>&) -> double { return std::numeric_limits<Real<T>>::epsilon(); },
      input);
}

}  // namespace workloads
