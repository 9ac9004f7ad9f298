#include <random>

#include "order.hpp"

namespace workloads {

namespace {

Column generate(std::int64_t size) {
  std::mt19937 generator(1);
  std::vector<std::int32_t> values(size);
  for (std::int32_t& value : values) value = static_cast<std::int32_t>(generator() % ((size / 4) + 1));
  return values;
}

sf::Array run(const sf::Array& input) { return sf::unique_values(input); }

void run_serially(const Column& input, std::size_t /*columns*/, Column& output) {
  std::visit(
      [&]<class T>(const std::vector<T>& values) {
        std::vector<T>& distinct = reuse<T>(output) = values;
        sort_serially(distinct);
        distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
      },
      input);
}

}  // namespace

const Workload unique{"unique", "each value once, ascending", generate, run, run_serially};

}  // namespace workloads
