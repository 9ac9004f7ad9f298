#include "workload.hpp"

namespace workloads {

namespace {

sf::Array run(const sf::Array& input) {
  return with_stream(input, []<class T>(const sf::Stream<T>& values) {
    return values.scan(sf::Sum::Of<T>{}, [](auto a, auto b) { return a + b; }).to_array();
  });
}

void run_serially(const Column& input, std::size_t /*columns*/, Column& output) {
  std::visit(
      [&]<class T>(const std::vector<T>& values) {
        using Result = sf::Sum::Of<T>;
        std::vector<Result>& totals = reuse<Result>(output);
        totals.resize(values.size());
        SerialSum<T> total = 0;
        for (std::size_t index = 0; index < values.size(); ++index) {
          totals[index] = static_cast<Result>(total += values[index]);
        }
      },
      input);
}

/// A scan rounds once for each block before an element, and blocks have some hundreds of elements.
double tolerance(const Column& input, std::size_t /*columns*/) {
  return ((64 + (static_cast<double>(size_of(input)) / 4096)) * rounding_of_sum(input)) + serial_drift(input);
}

}  // namespace

const Workload cumsum{"cumsum", "running totals", normal_samples, run, run_serially, tolerance};

}  // namespace workloads
