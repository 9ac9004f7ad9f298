// Calling CUB with its scratch allocated beforehand.
#pragma once

#include <cub/cub.cuh>

#include "thrust_data.hpp"

namespace bench {

template <class Vector>
auto* raw(Vector& values) {
  return thrust::raw_pointer_cast(values.data());
}

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

/// `call(scratch, bytes)` only sets `bytes` when it is given no scratch.
template <class Call, class Then, class Checksum>
void time_with_scratch(const Harness& harness, const std::string& name, const Call& call, const Then& then,
                       const Checksum& checksum) {
  std::size_t bytes = 0;
  check(call(nullptr, bytes));
  thrust::device_vector<char> scratch(bytes + 1);
  const auto once = [&] {
    check(call(raw(scratch), bytes));
    then();
  };
  harness.time(name, once, checksum);
}

}  // namespace bench
