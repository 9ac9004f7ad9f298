// The library's order, for the plain loops.
#pragma once

#include <algorithm>
#include <cmath>

#include "workload.hpp"

namespace workloads {

/// Moves the NaNs to the end, and returns where they start.
template <class T>
auto set_nans_aside(std::vector<T>& values) {
  return std::partition(values.begin(), values.end(), [](T value) { return !std::isnan(value); });
}

/// Returns where the NaNs start.
template <class T>
auto sort_serially(std::vector<T>& values) {
  const auto nans = set_nans_aside(values);
  std::sort(values.begin(), nans);
  return nans;
}

}  // namespace workloads
