#include "matrix.hpp"

namespace workloads {
namespace {

sf::Array run(const sf::Array& input) {
  const sf::Array matrix = as_reals(input);
  return sf::matmul(matrix.transpose(), matrix);
}

void run_serially(const Column& input, std::size_t columns, Column& output) {
  with_reals(input, columns, output, [&](const auto& values, auto& products, std::size_t rows) {
    products.clear();
    for (std::size_t first = 0; first < columns; ++first) {
      std::vector<double> sums(columns);
      for (std::size_t row = 0; row < rows; ++row) {
        const auto* line = &values[row * columns];
        for (std::size_t second = 0; second < columns; ++second) {
          sums[second] += static_cast<double>(line[first]) * static_cast<double>(line[second]);
        }
      }
      products.insert(products.end(), sums.begin(), sums.end());
    }
  });
}

/// No product exceeds the greatest column's sum of squares, and a BLAS adds in blocks of some hundreds.
double tolerance(const Column& input, std::size_t columns) {
  std::vector<double> squares(columns);
  std::visit(
      [&](const auto& values) {
        for (std::size_t index = 0; index < values.size(); ++index) {
          if (const double square = std::pow(values[index], 2); std::isfinite(square)) {
            squares[index % columns] += square;
          }
        }
      },
      input);
  const double rows = static_cast<double>(size_of(input)) / static_cast<double>(columns);
  return std::ranges::max(squares) *
         (((128 + (rows / 128)) * epsilon_of(input)) + (rows * std::numeric_limits<double>::epsilon()));
}

}  // namespace

const Workload matmul{.name = "matmul",
                      .summary = "the matrix's transpose times the matrix",
                      .generate = normal_samples,
                      .run = run,
                      .run_serially = run_serially,
                      .tolerance = tolerance,
                      .takes_a_matrix = true,
                      .is_quick = false};

}  // namespace workloads
