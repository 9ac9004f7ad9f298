// Each part of the input is folded into a table of its own, and then the tables are folded in order. The
// parts depend on the sizes alone, so that floats round alike at any thread count.
#include "backends/cpu/scatter.hpp"

#include <cmath>

#include "backends/cpu/keys/work.hpp"
#include "base/float_mode.hpp"

namespace streamfuse::cpu {

namespace {

constexpr std::int64_t most_parts = 64;

template <class T>
struct Total {
  T value = std::is_floating_point_v<T> ? static_cast<T>(-0.0) : T{};

  void add(T operand) { value += operand; }
  void merge(const Total& other) { add(other.value); }
  T result() const { return value; }
};

template <class T>
struct Largest {
  T value = 0;

  void add(T operand) { value = std::max(value, operand); }
  void merge(const Largest& other) { add(other.value); }
  T result() const { return value; }
};

/// Keeps what each addition rounds off (Knuth's two-sum), so a long sum is as accurate as a pairwise one.
struct CompensatedTotal {
  double value = -0.0;
  double lost = 0;

  void add(double operand) {
    const double sum = value + operand;
    const double taken = sum - value;
    lost += (value - (sum - taken)) + (operand - taken);
    value = sum;
  }
  void merge(const CompensatedTotal& other) {
    add(other.value);
    lost += other.lost;
  }
  double result() const { return lost == 0 || !std::isfinite(lost) ? value : value + lost; }
};

/// With a void operand, each element counts 1.
template <class Cell, class Operand>
void scatter_as(const runtime::Launch& launch, std::int64_t block, const Produce& produce) {
  // The last cell takes the elements that are dropped.
  const std::int64_t cells = round_up(launch.bins + 1, 16);
  const auto parts = std::clamp<std::int64_t>(launch.size / std::max(least_part, 8 * cells), 1, most_parts);
  const std::int64_t step = round_up(divide_up(launch.size, parts), 64);
  Scratch<std::byte> memory(parts * cells * sizeof(Cell));
  auto* const tables = reinterpret_cast<Cell*>(memory.data());
  const auto fold_part = [&](std::int64_t part) {
    const StandardFloatMode mode;
    Cell* const table = tables + (part * cells);
    std::uninitialized_default_construct_n(table, cells);
    Scratch<std::uint32_t> bins(block);
    Scratch<std::conditional_t<std::is_void_v<Operand>, Bits, Operand>> operands(block);
    const std::array<void*, 2> outputs{bins.data(), operands.data()};
    in_blocks({part * step, std::min(launch.size, (part + 1) * step)}, block, [&](Range some) {
      produce(some.first, some.size(), std::span(outputs).first(launch.kernel.outputs.size()));
      const std::uint32_t* const bin = bins.data();
      const auto* const operand = operands.data();
      const std::int64_t count = some.size();
#pragma GCC unroll 4
      for (std::int64_t index = 0; index < count; ++index) {
        table[bin[index]].add(std::is_void_v<Operand> ? 1 : operand[index]);
      }
    });
  };
  runtime::run_tasks(parts, std::cref(fold_part));

  Parts(launch.bins, least_part / parts).each([&](std::int64_t /*part*/, Range range) {
    const StandardFloatMode mode;
    for (std::int64_t part = 1; part < parts; ++part) {
      for (std::int64_t bin = range.first; bin < range.end; ++bin) {
        tables[bin].merge(tables[(part * cells) + bin]);
      }
    }
    std::transform(tables + range.first, tables + range.end,
                   static_cast<decltype(tables->result())*>(launch.outputs.front()) + range.first,
                   [](const Cell& cell) { return cell.result(); });
  });
}

}  // namespace

void scatter(const runtime::Launch& launch, std::int64_t block, const Produce& produce) {
  const Type operand = launch.kernel.outputs.back().word;
  auto* run = scatter_as<Total<Bits>, Bits>;
  if (launch.kernel.scatter == ir::Scatter::count) {
    run = scatter_as<Total<Bits>, void>;
  } else if (launch.kernel.scatter == ir::Scatter::max) {
    run = operand == uint32 ? scatter_as<Largest<std::uint32_t>, std::uint32_t>
                            : scatter_as<Largest<Bits>, Bits>;
  } else if (is_float(operand)) {
    run = operand == float32 ? scatter_as<Total<double>, float> : scatter_as<CompensatedTotal, double>;
  }
  run(launch, block, produce);
}

}  // namespace streamfuse::cpu
