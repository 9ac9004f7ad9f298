// The standard library with a parallel policy, and its outputs allocated beforehand.
#include <execution>

#include "keys.hpp"

namespace bench {
namespace {

constexpr auto parallel = std::execution::par_unseq;

void run(Harness& harness) {
  const auto time_on_copy = [&](const std::string& name, const auto& values, const auto& rearrange) {
    auto result = values;
    harness.time(
        name,
        [&] {
          std::copy(parallel, values.begin(), values.end(), result.begin());
          rearrange(result.begin(), result.end());
        },
        [&] { return leading_total(result); });
  };
  const auto sort = [&](const std::string& name, const auto& values) {
    time_on_copy(name, values, [](auto first, auto end) { std::sort(parallel, first, end); });
  };
  const auto argsort = [&]<class T>(const std::string& name, const std::vector<T>& values) {
    std::vector<std::pair<T, std::uint32_t>> pairs(values.size());
    std::vector<std::int64_t> order(values.size());
    const auto once = [&] {
      for (std::uint32_t index = 0; index < values.size(); ++index) pairs[index] = {values[index], index};
      std::sort(parallel, pairs.begin(), pairs.end());
      std::transform(parallel, pairs.begin(), pairs.end(), order.begin(),
                     [](const auto& pair) { return pair.second; });
    };
    harness.time(name, once, [&] { return leading_total(order); });
  };
  const Keys keys(harness);
  keys.each_sort(sort, argsort);

  const std::vector<float> x = harness.reals(1);
  time_on_copy("sort_with", x, [](auto first, auto end) {
    std::stable_sort(parallel, first, end, [](float a, float b) { return a * a < b * b; });
  });
  const auto time_segments = [&](const std::string& name, const std::vector<std::int64_t>& offsets) {
    time_on_copy(name, std::vector(x.begin(), x.begin() + offsets.back()), [&](auto first, auto /*end*/) {
      std::for_each(std::execution::par, offsets.begin(), offsets.end() - 1,
                    [&](const std::int64_t& start) { std::sort(first + start, first + *(&start + 1)); });
    });
  };
  for (const std::int64_t length : row_lengths) {
    std::vector<std::int64_t> offsets((x.size() / length) + 1);
    std::generate(offsets.begin(), offsets.end(),
                  [next = -length, length]() mutable { return next += length; });
    time_segments("rows_of_" + std::to_string(length), offsets);
  }
  time_segments("sort_short_segments", keys.offsets(false));
  time_segments("sort_skewed_segments", keys.offsets(true));
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return bench::run_contender("std", argc, argv, bench::run); }
