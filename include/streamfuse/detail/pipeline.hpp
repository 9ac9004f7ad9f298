// Streams, with types erased.
#pragma once

#include <cstdint>
#include <span>
#include <streamfuse/array.hpp>
#include <streamfuse/detail/shared.hpp>
#include <streamfuse/detail/trace.hpp>
#include <string>

namespace streamfuse::detail {

struct HostElements {
  const void* data = nullptr;
  std::int64_t size = 0;
};

/// An array, a function of the index, or host elements. A container is asked for its elements only when the
/// stream runs, so it may have grown since.
struct Source {
  Snapshot array{};
  Closure generator{};
  const DType* dtype = nullptr;
  HostElements elements{};
  const void* container = nullptr;
  HostElements (*elements_of)(const void* container) = nullptr;
};

/// The array as it is now, read as elements of `wanted`.
Source source_of(const Array& array, const DType& wanted);

Source index_source(std::int64_t size);

enum class Statistic : std::uint8_t { sum, count, min, max };

struct Node;
using Pipeline = Shared<const Node>;

Pipeline zip(std::span<Source> sources);
Pipeline iota(std::int64_t size);
Pipeline on(Pipeline input, Device device);
Pipeline map(Pipeline input, Closure function);
Pipeline filter(Pipeline input, Closure predicate);
Pipeline expand(Pipeline input, Closure count, Closure function);
Pipeline scan(Pipeline input, std::span<const Scalar> initial, Closure combine, bool inclusive);

void reduce(const Pipeline& input, std::span<Scalar> initial_then_result, const Closure& combine);
void summarize(const Pipeline& input, std::span<const Statistic> statistics, std::span<Scalar> results);
/// The position of the first bool that is true, or -1.
std::int64_t find(const Pipeline& flags);
Array to_array(const Pipeline& input, const DType& dtype);
std::int64_t write(const Pipeline& input, const DType& dtype, Destination destination);
std::string explain(const Pipeline& input, const DType& dtype);

}  // namespace streamfuse::detail
