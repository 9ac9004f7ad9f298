#include "order.hpp"

namespace workloads {

namespace {

constexpr std::int64_t count = 100;

sf::Array run(const sf::Array& input) { return sf::top_k(input, std::min(count, input.size())).values; }

void run_serially(const Column& input, std::size_t /*columns*/, Column& output) {
  std::visit(
      [&]<class T>(const std::vector<T>& values) {
        std::vector<T>& largest = reuse<T>(output) = values;
        const auto nans = set_nans_aside(largest);
        std::partial_sort(largest.begin(), largest.begin() + std::min(count, nans - largest.begin()), nans,
                          std::greater());
        largest.resize(std::min(count, std::ssize(values)));
      },
      input);
}

}  // namespace

const Workload topk{"topk", "the 100 largest elements, descending", normal_samples, run, run_serially};

}  // namespace workloads
