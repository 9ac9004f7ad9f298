// The host's memory bandwidth: memcpy on every core, between buffers on huge pages.
#include <sys/mman.h>
#include <tbb/parallel_for.h>

#include <cstring>

#include "harness.hpp"

namespace {

float* allocate(std::size_t count) {
  void* memory =
      mmap(nullptr, count * sizeof(float), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(memory, count * sizeof(float), MADV_HUGEPAGE);
  return static_cast<float*>(memory);
}

}  // namespace

int main(int argc, char** argv) {
  const bench::Harness harness("memcpy", argc, argv);
  const std::size_t size = harness.size();
  float* from = allocate(size);
  float* to = allocate(size);
  std::ranges::copy(harness.reals(1), from);
  const auto copy_part = [&](const tbb::blocked_range<std::size_t>& part) {
    std::memcpy(to + part.begin(), from + part.begin(), part.size() * sizeof(float));
  };
  harness.time(
      "copy",
      [&] {
        tbb::parallel_for(tbb::blocked_range<std::size_t>(0, size, 1 << 16), copy_part,
                          tbb::static_partitioner());
      },
      [&] { return std::accumulate(to, to + size, 0.0); });
}
