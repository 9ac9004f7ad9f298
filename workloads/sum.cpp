#include "workload.hpp"

namespace workloads {

namespace {

sf::Array run(const sf::Array& input) {
  return with_stream(input, [](const auto& values) {
    return sf::asarray(std::array{values.sum()}, sf::Device()).reshape({});
  });
}

void run_serially(const Column& input, std::size_t /*columns*/, Column& output) {
  std::visit(
      [&]<class T>(const std::vector<T>& values) {
        SerialSum<T> total = 0;
        for (const T value : values) total += value;
        using Result = sf::Sum::Of<T>;
        reuse<Result>(output).assign(1, static_cast<Result>(total));
      },
      input);
}

double tolerance(const Column& input, std::size_t /*columns*/) {
  return (64 * rounding_of_sum(input)) + serial_drift(input);
}

}  // namespace

const Workload sum{.name = "sum",
                   .summary = "the total",
                   .generate = normal_samples,
                   .run = run,
                   .run_serially = run_serially,
                   .tolerance = tolerance,
                   .gives_one_number = true};

}  // namespace workloads
