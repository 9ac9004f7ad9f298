#include "workload.hpp"

namespace workloads {
namespace {

sf::Array run(const sf::Array& input) { return sf::copy(input.transpose()); }

void run_serially(const Column& input, std::size_t columns, Column& output) {
  std::visit(
      [&]<class T>(const std::vector<T>& values) {
        std::vector<T>& turned = reuse<T>(output);
        turned.resize(values.size());
        const std::size_t rows = values.size() / columns;
        for (std::size_t column = 0; column < columns; ++column) {
          for (std::size_t row = 0; row < rows; ++row) {
            turned[(column * rows) + row] = values[(row * columns) + column];
          }
        }
      },
      input);
}

}  // namespace

const Workload transpose{.name = "transpose",
                         .summary = "a copy with the rows as columns",
                         .generate = normal_samples,
                         .run = run,
                         .run_serially = run_serially,
                         .takes_a_matrix = true};

}  // namespace workloads
