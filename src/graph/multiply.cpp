#include "graph/multiply.hpp"

#include <streamfuse/streamfuse.hpp>

#include "algorithms/elements.hpp"

namespace streamfuse::graph {

using namespace detail;

namespace {

/// A hub's terms are added in runs, and the runs' totals with their rounding errors carried along (Kahan).
constexpr std::int64_t run_length = 64;

}  // namespace

Array sum_neighbours(const Placed& placed, const Adjacency& edges, const Array& x) {
  const Type type = x.dtype().type();
  const Array sums = allocate(type, Extents{placed.size()}, placed.device());
  const int unrolled = unrolled_edges(edges);
  Irregular kernel(placed.device(), unrolled > 0 ? Irregular::Team() : team_for(edges));
  const Span span(kernel, edges, kernel.row());
  const Expr length = kernel.team_size() * run_length;
  const auto term_of = [&](const Expr& edge) {
    const Expr element = kernel.read(x, kernel.read(edges.neighbours, edge));
    return edges.weights ? element * kernel.read(*edges.weights, edge).cast(type) : element;
  };
  const auto sum_run = [&](const Expr& first) {
    const auto run = Irregular::variable(kernel.literal(type, 0));
    kernel.spread(first, (first + length).apply(Op::min, span.end),
                  [&](const Expr& edge) { run.add(term_of(edge)); });
    return run.get();
  };

  const auto total = Irregular::variable(sum_run(span.first + unrolled));
  const std::int64_t last_edge = edges.neighbours.size() - 1;
  for (int rank = 0; rank < unrolled; ++rank) {
    // A mask, since a compiler would turn a choice between floats into a branch.
    const Expr edge = span.first + rank;
    const Type bits = unsigned_like(type);
    const Expr mask = -(edge < span.end).cast(bits);
    total.add(
        (term_of(edge.apply(Op::min, kernel.argument(last_edge))).bit_cast(bits) & mask).bit_cast(type));
  }
  const auto lost = Irregular::variable(kernel.literal(type, 0));
  const auto next = Irregular::variable(span.first + unrolled + length);
  kernel.repeat([&] {
    Irregular::exit_unless(next.get() < span.end);
    const Expr term = sum_run(next.get()) + lost.get();
    const Expr before = total.get();
    total.set(before + term);
    if (is_float(type)) lost.set((term - (total.get() - before)).where(total.get().is_finite(), 0));
    next.add(length);
  });
  kernel.write(sums, kernel.row(), kernel.across(total.get(), Op::add));
  kernel.run(placed.size(), steps_for(edges));
  return sums;
}

Array multiply(const Graph& graph, const Array& x) {
  common_device(std::array{graph.ids(), x}, "multiply");
  if (length_of(x, "multiply") != graph.vertex_count()) {
    fail(ErrorKind::value, "multiply: the graph has {} vertices, but the vector has {} elements",
         graph.vertex_count(), x.size());
  }
  const std::optional<Array> weights = graph.outgoing().weights;
  const Type common = promote(std::array{x, weights.value_or(x)}, "multiply");
  if (is_complex(common)) {
    fail(ErrorKind::type, "multiply: it takes real numbers; multiply the real and imaginary parts in turn");
  }
  const Type type = common == float16 ? float32 : is_float(common) || common == uint64 ? common : int64;
  return Placed::run(graph, 1, false, [&](const Placed& placed) {
    return placed.deliver(
        sum_neighbours(placed, placed.graph().outgoing(), detail::stored(astype(placed.take(x), type))));
  });
}

}  // namespace streamfuse::graph
