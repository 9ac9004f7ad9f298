#include "matrix.hpp"

namespace workloads {
namespace {

sf::Array run(const sf::Array& input) {
  const sf::Array matrix = as_reals(input);
  const sf::Array weights = sf::exp(matrix - sf::max(matrix, 1, sf::keepdims));
  return weights / sf::sum(weights, 1, sf::keepdims);
}

void run_serially(const Column& input, std::size_t columns, Column& output) {
  with_reals(input, columns, output,
             [&]<class R>(const auto& values, std::vector<R>& shares, std::size_t rows) {
               shares.assign(values.begin(), values.end());
               for (std::size_t row = 0; row < rows; ++row) {
                 const std::span line(&shares[row * columns], columns);
                 const R peak = std::ranges::max(line);
                 double total = 0;
                 for (R& each : line) total += each = std::exp(each - peak);
                 for (R& each : line) each /= static_cast<R>(total);
               }
             });
}

double tolerance(const Column& input, std::size_t columns) {
  return (32 * epsilon_of(input)) + (static_cast<double>(columns) * std::numeric_limits<double>::epsilon());
}

}  // namespace

const Workload softmax{.name = "softmax",
                       .summary = "each row's exponentials, as shares of their total",
                       .generate = normal_samples,
                       .run = run,
                       .run_serially = run_serially,
                       .tolerance = tolerance,
                       .takes_a_matrix = true};

}  // namespace workloads
