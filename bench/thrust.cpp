// Thrust, fused by hand with its iterators. It is built for OpenMP, for TBB and for CUDA.
#include <thrust/copy.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/transform.h>

#include "thrust_data.hpp"

namespace bench {
namespace {

void run(Harness& harness) {
  ThrustData data(harness);
  const std::int64_t size = harness.size();
  const auto time_array = [&](const char* name, const auto& write) {
    std::int64_t count = 0;
    harness.time(
        name, [&] { count = write(data.out.begin()) - data.out.begin(); },
        [&] { return ThrustData::total(data.out, count); });
  };
  const auto time_sum = [&](const char* name, auto first, std::int64_t count) {
    float sum = 0;
    harness.time(name, [&] { sum = thrust::reduce(first, first + count, 0.0F); }, [&] { return sum; });
  };
  const auto x = data.x.begin();
  const auto mapped = thrust::make_transform_iterator(ThrustData::zip(data.x, data.y), ScaleAndAdd());
  const auto options = ThrustData::zip(data.x, data.y, data.z);

  time_sum("sum", x, size);
  time_array("map",
             [&](auto out) { return thrust::transform(x, x + size, data.y.begin(), out, ScaleAndAdd()); });
  time_sum("map_sum", mapped, size);
  time_array("filter", [&](auto out) { return thrust::copy_if(x, x + size, out, Over{0.5F}); });
  time_array("map_filter",
             [&](auto out) { return thrust::copy_if(mapped, mapped + size, out, Over{1.75F}); });
  time_sum("filter_map_sum", thrust::make_transform_iterator(x, RootIfOverHalf()), size);
  time_sum("expand_sum",
           thrust::make_transform_iterator(ThrustData::zip(data.x, data.counts), SumOverRanks()), size / 4);
  harness.time(
      "scan", [&] { thrust::inclusive_scan(data.numbers.begin(), data.numbers.end(), data.totals.begin()); },
      [&] { return ThrustData::total(data.totals, size); });
  time_array("black_scholes",
             [&](auto out) { return thrust::transform(options, options + size, out, CallPrice()); });
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return bench::run_contender(BENCH_CONTENDER, argc, argv, bench::run); }
