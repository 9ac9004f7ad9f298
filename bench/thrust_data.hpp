#pragma once

#include <thrust/device_vector.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>

#include "functors.hpp"
#include "harness.hpp"

namespace bench {

template <class T>
thrust::device_vector<T> to_device(const std::vector<T>& values) {
  return values;
}

template <class T>
std::vector<T> to_host(const thrust::device_vector<T>& values) {
  std::vector<T> on_host(values.size());
  thrust::copy(values.begin(), values.end(), on_host.begin());
  return on_host;
}

/// The inputs on Thrust's device, and the outputs, allocated beforehand.
struct ThrustData {
  explicit ThrustData(const Harness& harness)
      : x(harness.reals(1)),
        y(harness.reals(2)),
        z(harness.reals(3)),
        out(harness.size()),
        numbers(harness.counts<std::int64_t>(harness.size())),
        totals(harness.size()),
        counts(harness.counts<std::int32_t>(harness.size() / 4)) {}

  template <class... Vectors>
  static auto zip(Vectors&... vectors) {
    return thrust::make_zip_iterator(thrust::make_tuple(vectors.begin()...));
  }

  template <class T>
  static double total(const thrust::device_vector<T>& values, std::int64_t count) {
    std::vector<T> on_host = to_host(values);
    on_host.resize(count);
    return bench::total(on_host);
  }

  thrust::device_vector<float> x, y, z, out;
  thrust::device_vector<std::int64_t> numbers, totals;
  thrust::device_vector<std::int32_t> counts;
};

}  // namespace bench
