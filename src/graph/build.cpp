// Edges are sorted as keys that have the source above the target.
#include "graph/build.hpp"

#include <bit>
#include <streamfuse/streamfuse.hpp>

#include "algorithms/runs.hpp"
#include "graph/placed.hpp"

namespace streamfuse::graph {

using namespace detail;

namespace {

Keyed in_order(const Array& keys, const std::optional<Array>& weights) {
  if (is_sorted(keys)) return {keys, weights.value_or(keys)};
  return weights ? sort_by_key(keys, *weights) : Keyed{sort(keys), keys};
}

Keyed without_repeats(const Keyed& edges, bool has_weights) {
  if (has_weights) return reduce_by_key(edges.keys, edges.values, Min{});
  const Array keys = stored(edges.keys[run_starts(edges.keys, Nans::equal)]);
  return {keys, keys};
}

}  // namespace

Array sources_of(const Adjacency& edges) {
  const DeviceScope scope(edges.offsets.device());
  const Array degrees = degrees_of(edges);
  return repeat(arange(degrees.size(), int32), degrees);
}

Adjacency compress(const Array& sources, const Array& targets, const std::optional<Array>& weights,
                   std::int64_t size, Direction direction) {
  const int bits = std::bit_width<std::uint64_t>(std::max<std::int64_t>(size - 1, 1));
  const Type type = 2 * bits <= 32 ? uint32 : uint64;
  const auto key = [&](const Array& high, const Array& low) {
    return (astype(high, type) << bits) | astype(low, type);
  };

  Keyed edges{sources, sources};
  if (direction == Direction::directed) {
    edges = in_order(stored(key(sources, targets)), weights);
  } else {
    const auto twice = weights ? std::optional(concat({*weights, *weights})) : std::nullopt;
    edges = without_repeats(in_order(concat({key(sources, targets), key(targets, sources)}), twice),
                            weights.has_value());
  }
  if (edges.keys.size() > UINT32_MAX) {
    fail(ErrorKind::value, "graph: it may have fewer than 2^32 edges, counting each way, but has {}",
         edges.keys.size());
  }
  const Array counts = bincount(astype(edges.keys >> bits, int32), {}, size);
  return {stored(cumulative_sum(counts, 0, uint32, true)),
          stored(astype(edges.keys & ((std::uint64_t{1} << bits) - 1), int32)),
          weights ? std::optional(stored(edges.values)) : std::nullopt};
}

}  // namespace streamfuse::graph
