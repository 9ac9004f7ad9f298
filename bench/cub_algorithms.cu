// The algorithm cases in CUB, with its scratch and its outputs allocated beforehand.
#include <thrust/sequence.h>

#include "cub_support.hpp"
#include "keys.hpp"

namespace bench {
namespace {

void run(Harness& harness) {
  harness.wait = [] { check(cudaDeviceSynchronize()); };
  const int size = static_cast<int>(harness.size());
  const auto time = [&](const std::string& name, const auto& result, const auto& call) {
    time_with_scratch(harness, name, call, [] {}, [&] { return leading_total(to_host(result)); });
  };
  const auto sort = [&](const std::string& name, const auto& values) {
    const auto input = to_device(values);
    auto sorted = input;
    time(name, sorted, [&](void* scratch, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortKeys(scratch, bytes, raw(input), raw(sorted), size);
    });
  };
  thrust::device_vector<std::uint32_t> positions(size);
  thrust::device_vector<std::uint32_t> order(size);
  thrust::sequence(positions.begin(), positions.end());
  const auto argsort = [&](const std::string& name, const auto& values) {
    const auto input = to_device(values);
    auto sorted = input;
    time(name, order, [&](void* scratch, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortPairs(scratch, bytes, raw(input), raw(sorted), raw(positions),
                                             raw(order), size);
    });
  };
  const Keys keys(harness);
  keys.each_sort(sort, argsort);

  const auto x = to_device(harness.reals(1));
  const auto time_segments = [&](const std::string& kind, const std::vector<std::int64_t>& edges, bool sums) {
    const auto offsets = to_device(std::vector<int>(edges.begin(), edges.end()));
    const int count = static_cast<int>(edges.size() - 1);
    thrust::device_vector<float> sorted(edges.back());
    thrust::device_vector<float> totals(count);
    time(sums ? "sort" + kind : kind, sorted, [&](void* scratch, std::size_t& bytes) {
      return cub::DeviceSegmentedSort::StableSortKeys(scratch, bytes, raw(x), raw(sorted), edges.back(),
                                                      count, raw(offsets), raw(offsets) + 1);
    });
    if (!sums) return;
    time("sum" + kind, totals, [&](void* scratch, std::size_t& bytes) {
      return cub::DeviceSegmentedReduce::Sum(scratch, bytes, raw(x), raw(totals), count, raw(offsets),
                                             raw(offsets) + 1);
    });
  };
  for (const std::int64_t length : row_lengths) {
    std::vector<std::int64_t> edges;
    for (std::int64_t edge = 0; edge <= size; edge += length) edges.push_back(edge);
    time_segments("rows_of_" + std::to_string(length), edges, false);
  }
  time_segments("_short_segments", keys.offsets(false), true);
  time_segments("_skewed_segments", keys.offsets(true), true);
  for (const int bins : bin_counts) {
    thrust::device_vector<int> counts(bins);
    time("histogram_" + std::to_string(bins), counts, [&](void* scratch, std::size_t& bytes) {
      return cub::DeviceHistogram::HistogramEven(scratch, bytes, raw(x), raw(counts), bins + 1, 0.0F, 1.0F,
                                                 size);
    });
  }
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return bench::run_contender("cub", argc, argv, bench::run); }
