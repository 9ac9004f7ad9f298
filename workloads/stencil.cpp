#include "matrix.hpp"

namespace workloads {
namespace {

using sf::_;
using sf::slice;

sf::Array run(const sf::Array& input) {
  const sf::Array u = as_reals(input);
  const sf::Slice inner = slice(1, -1);
  return 0.2 * (u(inner, inner) + u(slice(_, -2), inner) + u(slice(2, _), inner) + u(inner, slice(_, -2)) +
                u(inner, slice(2, _)));
}

void run_serially(const Column& input, std::size_t columns, Column& output) {
  with_reals(
      input, columns, output, [&]<class R>(const auto& values, std::vector<R>& means, std::size_t rows) {
        means.resize(std::min(rows, columns) < 2 ? 0 : (rows - 2) * (columns - 2));
        const auto u = [&](std::size_t index) { return static_cast<R>(values[index]); };
        R* next = means.data();
        for (std::size_t row = 1; row + 1 < rows; ++row) {
          for (std::size_t at = (row * columns) + 1; at + 1 < (row + 1) * columns; ++at) {
            *next++ =
                static_cast<R>(0.2) * (u(at) + u(at - columns) + u(at + columns) + u(at - 1) + u(at + 1));
          }
        }
      });
}

}  // namespace

const Workload stencil{.name = "stencil",
                       .summary = "the mean of each inner element and its four neighbours",
                       .generate = normal_samples,
                       .run = run,
                       .run_serially = run_serially,
                       .takes_a_matrix = true};

}  // namespace workloads
