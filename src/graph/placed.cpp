#include "graph/placed.hpp"

#include <bit>
#include <streamfuse/streamfuse.hpp>

#include "algorithms/elements.hpp"
#include "array/evaluate.hpp"

namespace streamfuse::graph {

using namespace detail;

namespace {

std::int64_t mean_degree(const Adjacency& edges) {
  return edges.neighbours.size() / std::max<std::int64_t>(edges.offsets.size() - 1, 1);
}

}  // namespace

Placed::Placed(const Graph& graph, const place::Attempt& attempt)
    : attempt_(attempt),
      named_(graph.device()),
      device_(&attempt.device()),
      scope_(device_),
      here_(graph.with_arrays([&](const Array& x) { return take(x); })) {}

Array Placed::take(const Array& x) const { return relabelled(x, device_); }

Array Placed::deliver(const Array& result) const { return attempt_result(attempt_, result, named_); }

Placed::Operands Placed::operands_of(const Graph& graph, bool uses_incoming) {
  const GraphLock lock;
  Operands operands;
  const auto add = [&](const Array& array) {
    operands.accesses.emplace_back(*operands.data.emplace_back(dense_of(array).data),
                                   place::Access::Role::table);
  };
  add(graph.outgoing_.offsets);
  add(graph.outgoing_.neighbours);
  if (uses_incoming && !graph.is_symmetric_) {
    add(graph.incoming_.offsets);
    add(graph.incoming_.neighbours);
  }
  return operands;
}

/// Following an edge reads its target, and then something of that vertex, from far away.
Work Placed::work_of(const Graph& graph, double passes) {
  constexpr double bytes_for_each = 8;
  constexpr double operations_for_each = 128;
  constexpr double edges_like_a_vertex = 8;
  const double steps = passes * (static_cast<double>(graph.edge_count()) +
                                 (edges_like_a_vertex * static_cast<double>(graph.vertex_count())));
  return {.kind = Work::Kind::reduce,
          .elements = steps,
          .bytes = bytes_for_each * steps,
          .operations = {.int32 = operations_for_each * steps},
          .waits = true};
}

Array filled(std::int64_t size, const Array& value, Type type) { return stored(full({size}, value, type)); }

Array marked(std::int64_t size, std::int64_t position, const Array& mark, const Array& others, Type type) {
  return stored(where(arange(size, int32) == position, full({}, mark, type), full({}, others, type)));
}

Array degrees_of(const Adjacency& edges) { return edges.offsets[slice(1, _)] - edges.offsets[slice(_, -1)]; }

int unrolled_edges(const Adjacency& edges) {
  return mean_degree(edges) == 2 || mean_degree(edges) == 3 ? 4 : 0;
}

Irregular::Team team_for(const Adjacency& edges) {
  return {
      static_cast<int>(std::bit_floor<std::uint64_t>(std::clamp<std::int64_t>(mean_degree(edges), 1, 32)))};
}

std::int64_t steps_for(const Adjacency& edges) { return 2 + mean_degree(edges); }

}  // namespace streamfuse::graph
