// Boost.Compute on its default OpenCL device, fused by hand, with outputs allocated beforehand.
#define CL_TARGET_OPENCL_VERSION 120
#include <boost/compute.hpp>

#include "harness.hpp"

namespace compute = boost::compute;

namespace {

using Pair = boost::tuple<float, float>;
using Item = boost::tuple<float, std::int32_t>;

template <class T>
double total(const compute::vector<T>& values, std::int64_t count) {
  std::vector<T> on_host(count);
  compute::copy_n(values.begin(), count, on_host.begin());
  return bench::total(on_host);
}

void run(bench::Harness& harness) {
  harness.wait = [] { compute::system::default_queue().finish(); };
  const std::int64_t size = harness.size();
  const compute::vector<float> x(harness.reals(1));
  const compute::vector<float> y(harness.reals(2));
  const compute::vector<std::int64_t> numbers(harness.counts<std::int64_t>(size));
  const compute::vector<std::int32_t> counts(harness.counts<std::int32_t>(size / 4));
  compute::vector<float> out(size);
  compute::vector<float> mapped(size);
  compute::vector<std::int64_t> totals(size);

  const auto time_array = [&](const char* name, const auto& write) {
    std::int64_t count = 0;
    harness.time(name, [&] { count = write() - out.begin(); }, [&] { return total(out, count); });
  };
  const auto time_sum = [&](const char* name, auto first, std::int64_t count) {
    float sum = 0;
    harness.time(name, [&] { compute::reduce(first, first + count, &sum); }, [&] { return sum; });
  };
  const auto with_x = [&](const auto& other) {
    return compute::make_zip_iterator(boost::make_tuple(x.begin(), other.begin()));
  };
  BOOST_COMPUTE_FUNCTION(float, scale_and_add, (float a, float b), { return 2.5F * a + b; });
  BOOST_COMPUTE_FUNCTION(float, of_pair, (Pair pair), { return 2.5F * pair.v0 + pair.v1; });
  BOOST_COMPUTE_FUNCTION(float, root_if_over_half, (float value), { return value > 0.5F ? sqrt(value) : 0; });
  BOOST_COMPUTE_FUNCTION(float, sum_over_ranks, (Item item), {
    float sum = 0;
    for (int rank = 0; rank < item.v1; ++rank) sum += item.v0 * rank;
    return sum;
  });

  time_sum("sum", x.begin(), size);
  time_array("map",
             [&] { return compute::transform(x.begin(), x.end(), y.begin(), out.begin(), scale_and_add); });
  time_sum("map_sum", compute::make_transform_iterator(with_x(y), of_pair), size);
  time_array("filter", [&] { return compute::copy_if(x.begin(), x.end(), out.begin(), compute::_1 > 0.5F); });
  time_array("map_filter", [&] {
    compute::transform(x.begin(), x.end(), y.begin(), mapped.begin(), scale_and_add);
    return compute::copy_if(mapped.begin(), mapped.end(), out.begin(), compute::_1 > 1.75F);
  });
  time_sum("filter_map_sum", compute::make_transform_iterator(x.begin(), root_if_over_half), size);
  time_sum("expand_sum", compute::make_transform_iterator(with_x(counts), sum_over_ranks), size / 4);
  harness.time(
      "scan", [&] { compute::inclusive_scan(numbers.begin(), numbers.end(), totals.begin()); },
      [&] { return total(totals, size); });
}

}  // namespace

int main(int argc, char** argv) { return bench::run_contender("boost.compute", argc, argv, run); }
