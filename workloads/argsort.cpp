#include <numeric>

#include "order.hpp"

namespace workloads {

namespace {

sf::Array run(const sf::Array& input) { return sf::argsort(input); }

void run_serially(const Column& input, std::size_t /*columns*/, Column& output) {
  std::visit(
      [&]<class T>(const std::vector<T>& values) {
        std::vector<std::int64_t>& order = reuse<std::int64_t>(output);
        order.resize(values.size());
        std::iota(order.begin(), order.end(), 0);
        const auto nans = std::stable_partition(
            order.begin(), order.end(), [&](std::int64_t index) { return !std::isnan(values[index]); });
        std::stable_sort(order.begin(), nans,
                         [&](std::int64_t a, std::int64_t b) { return values[a] < values[b]; });
      },
      input);
}

}  // namespace

const Workload argsort{"argsort", "the positions that would sort them, stably", normal_samples, run,
                       run_serially};

}  // namespace workloads
