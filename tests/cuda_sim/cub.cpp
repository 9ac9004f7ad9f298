// What our CUB module promises, including that its result may be in either buffer.
#include "backends/cuda/cub.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "sim.hpp"

namespace {

using streamfuse::gpu::LibrarySort;

void permute(const std::array<void*, 2>& buffers, int result, std::size_t bytes,
             const std::vector<std::size_t>& order) {
  if (bytes == 0) return;
  const std::string before(static_cast<const char*>(buffers[0]), bytes * order.size());
  std::memset(buffers[1 - result], 0xA5, before.size());
  for (std::size_t place = 0; place < order.size(); ++place) {
    before.copy(static_cast<char*>(buffers[result]) + (place * bytes), bytes, order[place] * bytes);
  }
}

void run(const LibrarySort& sort, int result) {
  std::vector<std::uint64_t> digits(sort.size);
  for (std::int64_t index = 0; index < sort.size; ++index) {
    std::memcpy(&digits[index], static_cast<const char*>(sort.keys[0]) + (index * sort.key_bytes),
                sort.key_bytes);
    digits[index] = (digits[index] >> sort.first_bit) << (64 - sort.end_bit + sort.first_bit);
  }
  std::vector<std::size_t> order(sort.size);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t index) { return digits[index]; });
  permute(sort.keys, result, sort.key_bytes, order);
  permute(sort.payload, result, sort.payload_bytes, order);
}

}  // namespace

int streamfuse_cub_sort(const LibrarySort* sort, void* scratch, std::size_t* scratch_bytes,
                        CUstream_st* stream, int* result) {
  *scratch_bytes = 1000;
  if (scratch == nullptr) return 0;
  std::vector<unsigned long long> buffers;
  for (void* buffer : {scratch, sort->keys[0], sort->keys[1], sort->payload[0], sort->payload[1]}) {
    if (buffer != nullptr) buffers.push_back(reinterpret_cast<unsigned long long>(buffer));
  }
  *result = (sort->end_bit - sort->first_bit + 7) / 8 % 2;
  return sim::enqueue(stream, buffers, [sort = *sort, result = *result] { run(sort, result); });
}

extern "C" bool streamfuse_cub_supports(int /*driver*/, int /*capability*/) { return true; }
