// The runtime API works in whichever context is current, which the caller has made ours.
#include <cub/device/device_radix_sort.cuh>

#include "backends/cuda/cub.hpp"

namespace {

using streamfuse::gpu::LibrarySort;

template <class Key, class Payload>
cudaError_t sort_as(const LibrarySort& sort, void* scratch, std::size_t& bytes, cudaStream_t stream,
                    int& result) {
  cub::DoubleBuffer keys(static_cast<Key*>(sort.keys[0]), static_cast<Key*>(sort.keys[1]));
  cudaError_t status = cudaSuccess;
  if constexpr (std::is_void_v<Payload>) {
    status =
        cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, sort.size, sort.first_bit, sort.end_bit, stream);
  } else {
    cub::DoubleBuffer payload(static_cast<Payload*>(sort.payload[0]), static_cast<Payload*>(sort.payload[1]));
    status = cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, payload, sort.size, sort.first_bit,
                                             sort.end_bit, stream);
  }
  result = keys.selector;
  return status;
}

template <class Key>
auto choose(int payload_bytes) {
  return payload_bytes == 0   ? sort_as<Key, void>
         : payload_bytes == 4 ? sort_as<Key, std::uint32_t>
                              : sort_as<Key, std::uint64_t>;
}

}  // namespace

int streamfuse_cub_sort(const LibrarySort* sort, void* scratch, std::size_t* scratch_bytes,
                        cudaStream_t stream, int* result) {
  const auto run = sort->key_bytes == 4 ? choose<std::uint32_t>(sort->payload_bytes)
                                        : choose<std::uint64_t>(sort->payload_bytes);
  return run(*sort, scratch, *scratch_bytes, stream, *result);
}

// It holds machine code for capabilities 8 and 9, which any driver of its major version runs. A newer GPU
// needs its PTX compiled, by a driver that is no older than the toolkit.
extern "C" bool streamfuse_cub_supports(int driver, int capability) {
  return capability >= 80 &&
         (capability < 100 ? driver / 1000 >= CUDART_VERSION / 1000 : driver >= CUDART_VERSION);
}
