#include "order.hpp"

namespace workloads {

namespace {

sf::Array run(const sf::Array& input) { return sf::sort(input); }

void run_serially(const Column& input, std::size_t /*columns*/, Column& output) {
  std::visit([&]<class T>(const std::vector<T>& values) { sort_serially(reuse<T>(output) = values); }, input);
}

}  // namespace

const Workload sort{"sort", "the elements in ascending order", normal_samples, run, run_serially};

}  // namespace workloads
