// The algorithms that `streamfuse compare` runs. Each is written twice: on the public interface, and
// as the plain loop that it is checked and timed against.
#pragma once

#include <cstdint>
#include <span>
#include <streamfuse/streamfuse.hpp>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace workloads {

namespace sf = streamfuse;

/// Numbers in host memory.
using Column = std::variant<std::vector<std::int8_t>, std::vector<std::int16_t>, std::vector<std::int32_t>,
                            std::vector<std::int64_t>, std::vector<std::uint8_t>, std::vector<std::uint16_t>,
                            std::vector<std::uint32_t>, std::vector<std::uint64_t>, std::vector<float>,
                            std::vector<double>>;

struct Workload {
  std::string_view name;
  std::string_view summary;
  Column (*generate)(std::int64_t size);
  /// Runs where the input is.
  sf::Array (*run)(const sf::Array& input);
  /// Reuses the output's memory, as the library's pools do. Only a matrix has several columns.
  void (*run_serially)(const Column& input, std::size_t columns, Column& output);
  /// How far a float result may lie from the serial one.
  double (*tolerance)(const Column& input, std::size_t columns) = nullptr;
  /// Whether any file of numbers makes sense as its input.
  bool takes_any_numbers = true;
  bool gives_one_number = false;
  bool takes_a_matrix = false;
  /// Whether it runs without being named.
  bool is_quick = true;
};

extern const Workload sum;
extern const Workload cumsum;
extern const Workload zscore;
extern const Workload outliers;
extern const Workload repeat;
extern const Workload matmul;
extern const Workload softmax;
extern const Workload stencil;
extern const Workload transpose;
extern const Workload sort;
extern const Workload argsort;
extern const Workload search;
extern const Workload unique;
extern const Workload histogram;
extern const Workload topk;

std::span<const Workload* const> all();

/// Bools become uint8. Throws for records.
Column to_column(const sf::Array& array);
sf::Array to_array(const Column& column);
std::size_t size_of(const Column& column);
/// An element in the fewest digits that read back as it.
std::string format_element(const Column& column, std::size_t index);

/// Standard normal float32 values, the same each time.
Column normal_samples(std::int64_t size);

/// The sum of the finite elements' magnitudes, times their type's epsilon: one rounding of their sum.
double rounding_of_sum(const Column& input);

/// The most that a plain loop's own sum can be off by, from rounding to double at each step.
double serial_drift(const Column& input);

/// `function(stream)`, with the array as a stream of its own type.
template <class Function>
sf::Array with_stream(const sf::Array& array, const Function& function) {
  return sf::visit(array.dtype().type(), [&]<class T>(T) { return function(sf::stream<T>(array)); });
}

/// `output` as a vector of T, keeping its memory if it already is one.
template <class T>
std::vector<T>& reuse(Column& output) {
  if (!std::holds_alternative<std::vector<T>>(output)) output = std::vector<T>();
  return std::get<std::vector<T>>(output);
}

template <class T>
using Real = std::conditional_t<std::is_same_v<T, float>, float, double>;

/// A plain loop's accumulator: double, or an integer that wraps.
template <class T>
using SerialSum = std::conditional_t<std::is_floating_point_v<T>, double, std::uint64_t>;

}  // namespace workloads
