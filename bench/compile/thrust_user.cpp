#include <thrust/device_vector.h>
#include <thrust/transform_reduce.h>

// NOLINTNEXTLINE(misc-use-internal-linkage): then it would not be compiled
float large_total(const thrust::device_vector<float>& values) {
  const auto large_square = [](float x) { return x * x > 2 ? x * x : 0; };
  return thrust::transform_reduce(values.begin(), values.end(), large_square, 0.0F, std::plus<>());
}
