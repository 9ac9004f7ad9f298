#include "backends/cpu/interpret.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#include "backends/cpu/scatter.hpp"

namespace streamfuse::cpu {

using ir::Columns;
using runtime::Launch;

namespace {

using Lanes = List<std::int64_t, 256>;

Columns read_arguments(const Launch& launch) {
  Columns arguments(launch.kernel.body.parameter_count, launch.size);
  std::iota(arguments[0], arguments[1], 0);
  Lanes positions(arguments[0], arguments[1]);
  if (launch.kernel.source == ir::Source::expansion) {
    const std::span starts(static_cast<const std::int64_t*>(launch.inputs.front()), launch.parents);
    for (std::int64_t& position : positions) {
      position = std::ranges::upper_bound(starts, position) - starts.begin() - 1;
    }
  }
  std::size_t column = 1;
  for (std::size_t input = 0; input < launch.inputs.size(); ++input) {
    const ir::Port& port = launch.kernel.inputs[input];
    for (std::size_t word = 0; word < port.width; ++word) {
      std::ranges::transform(positions, arguments[column++], [&](std::int64_t position) {
        return ir::load_word(launch.inputs[input], port, position, word);
      });
    }
  }
  return arguments;
}

void write_outputs(const ir::Kernel& kernel, std::span<void* const> outputs, const Columns& words,
                   std::size_t first, std::size_t count) {
  std::size_t column = 0;
  for (std::size_t output = 0; output < outputs.size(); ++output) {
    const ir::Port& port = kernel.outputs[output];
    for (std::size_t word = 0; word < port.width; ++word, ++column) {
      visit(unsigned_like(port.word), [&]<class T>(T) {
        char* to = static_cast<char*>(outputs[output]) + (word * sizeof(T));
        for (std::size_t lane = 0; lane < count; ++lane) {
          const T value = from_bits<T>(words[column][first + lane]);
          std::memcpy(to + (lane * port.itemsize()), &value, sizeof(T));
        }
      });
    }
  }
}

/// The body's results for the elements that it keeps, without the flag.
Columns keep(const Columns& results) {
  Columns kept(results.width() - 1, std::count(results[0], results[1], 1));
  for (std::size_t column = 0; column < kept.width(); ++column) {
    Bits* next = kept[column];
    for (std::size_t lane = 0; lane < results.size(); ++lane) {
      if (results[0][lane] != 0) *next++ = results[column + 1][lane];
    }
  }
  return kept;
}

/// Replaces the fold's columns by their prefixes, in log n steps, and returns the total.
Columns scan(const ir::Kernel& kernel, const ir::Interpreter& interpreter, Columns& values) {
  const std::size_t width = kernel.fold.size();
  const std::size_t size = values.size();
  for (std::size_t distance = 1; distance < size && width > 0; distance *= 2) {
    Columns pairs(2 * width, size - distance);
    for (std::size_t column = 0; column < width; ++column) {
      std::copy_n(values[column], pairs.size(), pairs[column]);
      std::copy_n(values[column] + distance, pairs.size(), pairs[width + column]);
    }
    const Columns sums = interpreter.run(kernel.fold.combine, pairs);
    for (std::size_t column = 0; column < width; ++column) {
      std::copy_n(sums[column], sums.size(), values[column] + distance);
    }
  }
  Columns total(width, 1);
  for (std::size_t column = 0; column < width; ++column) {
    total[column][0] = values[column][size - 1];
    if (kernel.inclusive) continue;
    std::shift_right(values[column], values[column] + size, 1);
    values[column][0] = kernel.fold.identity[column];
  }
  return total;
}

}  // namespace

runtime::Outcome interpret(const Launch& launch) {
  const ir::Kernel& kernel = launch.kernel;
  const ir::Interpreter interpreter(kernel, launch.tables);
  if (kernel.in_order) {
    for (Bits row = 0; std::cmp_less(row, launch.size); ++row) {
      interpreter.run(kernel.body, Columns({&row, 1}));
    }
    return {launch.size};
  }
  Columns values = interpreter.run(kernel.body, read_arguments(launch));
  if (kernel.source == ir::Source::rows) return {launch.size};
  if (kernel.sink == ir::Sink::reduce) return {0, std::move(values)};
  if (kernel.filters) values = keep(values);
  runtime::Outcome outcome{static_cast<std::int64_t>(values.size())};
  if (kernel.sink == ir::Sink::scan && values.size() > 0) {
    outcome.totals = scan(kernel, interpreter, values);
    values = interpreter.run(kernel.finish, values);
  }
  if (kernel.scatter == ir::Scatter::none) {
    write_outputs(kernel, launch.outputs, values, 0, values.size());
  } else {
    scatter(launch, launch.size, [&](std::int64_t first, std::int64_t count, std::span<void* const> outputs) {
      write_outputs(kernel, outputs, values, first, count);
    });
  }
  return outcome;
}

}  // namespace streamfuse::cpu
