// CUB with its scratch allocated beforehand, and the driver's own copies. Sums and counts are read
// back to the host, as ours are.
#include "cub_support.hpp"

namespace bench {
namespace {

template <class T>
T read_back(const T* result) {
  static T* const pinned = [] {
    T* memory = nullptr;
    check(cudaMallocHost(&memory, sizeof(T)));
    return memory;
  }();
  check(cudaMemcpy(pinned, result, sizeof(T), cudaMemcpyDeviceToHost));
  return *pinned;
}

void run(Harness& harness) {
  harness.wait = [] { check(cudaDeviceSynchronize()); };
  ThrustData data(harness);
  const int size = static_cast<int>(harness.size());
  float* const x = raw(data.x);
  float* const out = raw(data.out);
  thrust::device_vector<int> kept(1);
  const auto total_out = [&] { return ThrustData::total(data.out, size); };

  const auto time_sum = [&](const char* name, auto first, int count) {
    float sum = 0;
    time_with_scratch(
        harness, name,
        [&](void* scratch, std::size_t& bytes) {
          return cub::DeviceReduce::Sum(scratch, bytes, first, out, count);
        },
        [&] { sum = read_back(out); }, [&] { return sum; });
  };
  const auto time_filter = [&](const char* name, auto first, Over keep) {
    int count = 0;
    time_with_scratch(
        harness, name,
        [&](void* scratch, std::size_t& bytes) {
          return cub::DeviceSelect::If(scratch, bytes, first, out, raw(kept), size, keep);
        },
        [&] { count = read_back(raw(kept)); }, [&] { return ThrustData::total(data.out, count); });
  };
  const auto time_map = [&](const char* name, auto function, auto... inputs) {
    harness.time(
        name,
        [&] {
          check(cub::DeviceTransform::Transform(cuda::std::make_tuple(inputs...), out, size, function));
        },
        total_out);
  };
  const auto mapped = thrust::make_transform_iterator(ThrustData::zip(data.x, data.y), ScaleAndAdd());

  time_sum("sum", x, size);
  time_map("map", ScaleAndAdd(), x, raw(data.y));
  time_sum("map_sum", mapped, size);
  time_filter("filter", x, Over{0.5F});
  time_filter("map_filter", mapped, Over{1.75F});
  time_sum("filter_map_sum", thrust::make_transform_iterator(x, RootIfOverHalf()), size);
  time_sum("expand_sum",
           thrust::make_transform_iterator(ThrustData::zip(data.x, data.counts), SumOverRanks()), size / 4);
  time_with_scratch(
      harness, "scan",
      [&](void* scratch, std::size_t& bytes) {
        return cub::DeviceScan::InclusiveSum(scratch, bytes, raw(data.numbers), raw(data.totals), size);
      },
      [] {}, [&] { return ThrustData::total(data.totals, size); });
  time_map("black_scholes", CallPrice(), x, raw(data.y), raw(data.z));

  const std::vector<float> pageable = harness.reals(1);
  const std::size_t bytes = pageable.size() * sizeof(float);
  harness.time("copy", [&] { check(cudaMemcpyAsync(out, x, bytes, cudaMemcpyDeviceToDevice)); }, total_out);
  harness.time(
      "upload", [&] { check(cudaMemcpy(out, pageable.data(), bytes, cudaMemcpyHostToDevice)); }, total_out);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return bench::run_contender("cub", argc, argv, bench::run); }
