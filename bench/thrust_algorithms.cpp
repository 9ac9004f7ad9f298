// The algorithm cases in Thrust, with its outputs allocated beforehand. It is built for OpenMP, for TBB and
// for CUDA.
#include <thrust/binary_search.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

#include "keys.hpp"
#include "thrust_data.hpp"

namespace bench {
namespace {

struct BySquare {
  BENCH_CALLABLE bool operator()(float a, float b) const { return a * a < b * b; }
};

void run(Harness& harness) {
  const auto time = [&](const std::string& name, const auto& result, const auto& once) {
    harness.time(name, once, [&] { return leading_total(to_host(result)); });
  };
  const auto sort = [&](const std::string& name, const auto& values) {
    const auto input = to_device(values);
    auto sorted = input;
    time(name, sorted,
         [&] { thrust::sort(sorted.begin(), thrust::copy(input.begin(), input.end(), sorted.begin())); });
  };
  const auto argsort = [&](const std::string& name, const auto& values) {
    const auto input = to_device(values);
    auto sorted = input;
    thrust::device_vector<std::int64_t> order(values.size());
    time(name, order, [&] {
      thrust::sequence(order.begin(), order.end());
      thrust::stable_sort_by_key(sorted.begin(), thrust::copy(input.begin(), input.end(), sorted.begin()),
                                 order.begin());
    });
  };
  const Keys keys(harness);
  keys.each_sort(sort, argsort);

  ThrustData data(harness);
  time("sort_by_key", data.z, [&] {
    data.out = data.x;
    data.z = data.y;
    thrust::stable_sort_by_key(data.out.begin(), data.out.end(), data.z.begin());
  });
  time("sort_with", data.out, [&] {
    data.out = data.x;
    thrust::stable_sort(data.out.begin(), data.out.end(), BySquare());
  });

  const auto table = to_device(keys.table());
  const auto queries = to_device(keys.queries());
  thrust::device_vector<std::int64_t> places(queries.size());
  time("search", places, [&] {
    thrust::lower_bound(table.begin(), table.end(), queries.begin(), queries.end(), places.begin());
  });

  const auto repeated = to_device(keys.repeated());
  auto sorted = repeated;
  auto values = repeated;
  std::int64_t distinct = 0;
  const auto unique = [&] {
    sorted = repeated;
    thrust::sort(sorted.begin(), sorted.end());
    distinct =
        thrust::reduce_by_key(sorted.begin(), sorted.end(), thrust::make_constant_iterator<std::int64_t>(1),
                              values.begin(), data.totals.begin())
            .first -
        values.begin();
  };
  harness.time("unique", unique, [&] { return ThrustData::total(data.totals, (distinct + 2) / 3); });
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return bench::run_contender(BENCH_CONTENDER, argc, argv, bench::run); }
