// Afforest (Sutton, Ben-Nun and Barak, 2018). Two edges of each vertex are enough to form most of the largest
// component, whose vertices then skip the rest of theirs. A label only ever falls, so the smallest wins.
#include <streamfuse/streamfuse.hpp>

#include "graph/frontier.hpp"

namespace streamfuse::graph {

using detail::Op;

namespace {

constexpr std::int64_t sample_size = 1024;
constexpr std::int64_t prefetch_distance = 32;

/// Walks both trees towards their roots, hanging the higher vertex under the lower as it goes.
void join(Irregular& kernel, const Array& labels, const Expr& a, const Expr& b) {
  const auto one = Irregular::variable(kernel.latest(labels, a));
  const auto other = Irregular::variable(kernel.latest(labels, b));
  kernel.repeat([&] {
    Irregular::exit_unless(one.get().differs(other.get()));
    const Expr high = one.get().apply(Op::max, other.get());
    const Expr low = one.get().apply(Op::min, other.get());
    one.set(kernel.latest(labels, high));
    kernel.when(low < one.get(), [&] { one.set(kernel.fetch_min(labels, high, low)); });
    one.set(low.where(one.get().equals(high), one.get()));
    other.set(low);
  });
}

/// Points every vertex at its root.
void flatten(const Placed& placed, const Array& labels) {
  Irregular kernel(placed.device(), {});
  const auto label = Irregular::variable(kernel.latest(labels, kernel.row()));
  kernel.repeat([&] {
    const Expr above = kernel.latest(labels, label.get());
    Irregular::exit_unless(above.differs(label.get()));
    kernel.write(labels, kernel.row(), above);
    label.set(above);
  });
  kernel.run(placed.size(), 2);
}

/// Hangs each vertex under its first neighbour, if that is lower, which takes no atomic. Returns each one's
/// next neighbour, which is in the same cache line now and would not be later.
Array hang_under_first(const Placed& placed, const Array& labels, const Adjacency& edges) {
  const std::int64_t size = placed.size();
  const Array seconds = detail::allocate(int32, Extents{size}, placed.device());
  Irregular kernel(placed.device(), {});
  kernel.prefetch(
      edges.neighbours,
      kernel.read(edges.offsets, (kernel.row() + prefetch_distance).apply(Op::min, kernel.argument(size))));
  const Expr vertex = kernel.row().cast(int32);
  const Span span(kernel, edges, vertex);
  const auto neighbour = [&](int rank) {
    const Expr exists = span.size() > rank;
    return kernel.read(edges.neighbours, (span.first + rank).apply(Op::min, span.end - 1).apply(Op::max, 0))
        .where(exists, vertex);
  };
  const Expr first = neighbour(0);
  kernel.write(seconds, vertex, neighbour(1).where(first <= vertex, first));
  kernel.write(labels, vertex, first.apply(Op::min, vertex));
  kernel.run(size, 2);
  return seconds;
}

void join_each(const Placed& placed, const Array& labels, const Array& others) {
  Irregular kernel(placed.device(), {});
  join(kernel, labels, kernel.row(), kernel.read(others, kernel.row()));
  kernel.run(placed.size(), 4);
}

void join_other_edges(const Placed& placed, const Array& labels, const Adjacency& edges,
                      std::int64_t largest) {
  Irregular kernel(placed.device(), {std::min(team_for(edges).size, 4)});
  kernel.when(kernel.latest(labels, kernel.row()).differs(kernel.argument(largest).cast(int32)), [&] {
    const Span span(kernel, edges, kernel.row());
    kernel.spread(span.first, span.end, [&](const Expr& edge) {
      join(kernel, labels, kernel.row(), kernel.read(edges.neighbours, edge));
    });
  });
  kernel.run(placed.size(), 4);
}

std::int64_t commonest(const Array& labels) {
  const Counted sample = unique_counts(labels[slice(_, _, 1 + (labels.size() / sample_size))]);
  return sample.values[argmax(sample.counts).item<std::int64_t>()].item<std::int64_t>();
}

Components label(const Placed& placed) {
  const Graph& graph = placed.graph();
  if (graph.edge_count() == 0) return {placed.deliver(graph.ids()), placed.size()};
  const Array labels = detail::allocate(int32, Extents{placed.size()}, placed.device());
  join_each(placed, labels, hang_under_first(placed, labels, graph.outgoing()));
  flatten(placed, labels);
  const std::int64_t largest = commonest(labels);
  join_other_edges(placed, labels, graph.outgoing(), largest);
  if (!graph.is_symmetric()) join_other_edges(placed, labels, graph.incoming(), largest);
  flatten(placed, labels);
  const auto count = count_nonzero(labels == arange(placed.size(), int32)).item<std::int64_t>();
  return {placed.deliver(placed.ids_at(labels)), count};
}

}  // namespace

Components components(const Graph& graph) { return Placed::run(graph, 0.5, true, label); }

}  // namespace streamfuse::graph
