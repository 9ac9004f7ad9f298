#include "order.hpp"

namespace workloads {

namespace {

sf::Array run(const sf::Array& input) { return sf::searchsorted(sf::sort(input), input); }

void run_serially(const Column& input, std::size_t /*columns*/, Column& output) {
  std::visit(
      [&]<class T>(const std::vector<T>& values) {
        std::vector<T> sorted = values;
        const auto nans = sort_serially(sorted);
        std::vector<std::int64_t>& places = reuse<std::int64_t>(output);
        places.resize(values.size());
        std::ranges::transform(values, places.begin(), [&](T value) {
          return (std::isnan(value) ? nans : std::lower_bound(sorted.begin(), nans, value)) - sorted.begin();
        });
      },
      input);
}

}  // namespace

const Workload search{"search", "each element's place among them all, by searching a sorted copy",
                      normal_samples, run, run_serially};

}  // namespace workloads
