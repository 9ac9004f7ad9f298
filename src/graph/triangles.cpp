// Each edge is kept only at its end of lower degree, which leaves every list short and finds each triangle
// once. A team marks a vertex's list in a bitmap of its own, and looks up its neighbours' lists there
// (Latapy, 2008; Bisson and Fatica, 2017).
#include <streamfuse/streamfuse.hpp>

#include "graph/build.hpp"
#include "graph/frontier.hpp"

namespace streamfuse::graph {

using detail::allocate;
using detail::Op;

namespace {

constexpr std::int64_t vertices_in_turn = 64;
constexpr std::int64_t teams_for_each_unit = 16;
constexpr std::int64_t most_bitmap_bytes = 256 << 20;

/// Each vertex's list starts where its edges do.
struct Upward {
  Array starts;
  Array ends;
  Array neighbours;
};

Upward keep_upward(const Placed& placed, const Adjacency& edges) {
  Upward upward{edges.offsets, allocate(uint32, Extents{placed.size()}, placed.device()),
                allocate(int32, Extents{edges.neighbours.size()}, placed.device())};
  Irregular kernel(placed.device(), {});
  const auto rank = [&](const Expr& vertex) {
    return (Span(kernel, edges, vertex).size() << 31) | vertex.cast(int64);
  };
  const Expr own_rank = rank(kernel.row());
  const Span span(kernel, edges, kernel.row());
  const auto end = Irregular::variable(span.first);
  const auto last = Irregular::variable(kernel.literal(int32, -1));
  const auto consider = [&](const Expr& edge) {
    const Expr neighbour = kernel.read(edges.neighbours, edge);
    kernel.write(upward.neighbours, end.get().apply(Op::min, edge), neighbour);
    end.add((own_rank < rank(neighbour)) & neighbour.differs(last.get()));
    last.set(neighbour);
  };
  // Considering the last edge again changes nothing, since it then counts as a repeat.
  const int unrolled = unrolled_edges(edges);
  kernel.when(span.first < span.end, [&] {
    for (int step = 0; step < unrolled; ++step) consider((span.first + step).apply(Op::min, span.end - 1));
    kernel.count(span.first + unrolled, span.end, consider);
  });
  kernel.write(upward.ends, kernel.row(), end.get());
  kernel.run(placed.size(), steps_for(edges));
  return upward;
}

std::int64_t count_closed(const Placed& placed, const Upward& upward) {
  const std::int64_t size = placed.size();
  const std::int64_t words = round_up(divide_up(size, 32), 16);
  const DeviceInfo& device = placed.device().info();
  const auto room =
      std::min<std::int64_t>(most_bitmap_bytes, static_cast<std::int64_t>(device.memory_bytes / 8));
  const std::int64_t teams = std::max<std::int64_t>(
      std::min({teams_for_each_unit * device.compute_units, room / (4 * words), size / vertices_in_turn}), 1);
  const std::int64_t turns = divide_up(size, teams * vertices_in_turn);
  const Array marks = filled(teams * words, 0, uint32);
  const Array counts = allocate(int64, Extents{teams}, placed.device());

  Irregular kernel(placed.device(), {32, true});
  const Expr own_marks = kernel.row() * kernel.argument(words);
  const auto word_of = [&](const Expr& vertex) { return own_marks + (vertex >> 5).cast(int64); };
  const auto for_each_above = [&](const Expr& vertex, bool by_team,
                                  const std::function<void(const Expr&)>& body) {
    const auto each = [&](const Expr& edge) { body(kernel.read(upward.neighbours, edge).cast(uint32)); };
    const Expr first = kernel.read(upward.starts, vertex);
    const Expr end = kernel.read(upward.ends, vertex);
    by_team ? kernel.spread(first, end, each) : kernel.count(first, end, each);
  };
  const auto found = Irregular::variable(kernel.literal(int64, 0));

  kernel.count(kernel.literal(int64, 0), kernel.argument(turns), [&](const Expr& turn) {
    const Expr first = ((turn * kernel.argument(teams)) + kernel.row()) * vertices_in_turn;
    kernel.count(first, (first + vertices_in_turn).apply(Op::min, kernel.argument(size)), [&](const Expr& u) {
      // No barrier may stand under a condition.
      const Expr has_two = kernel.read(upward.ends, u) - kernel.read(upward.starts, u) > 1;
      const auto phase = [&](bool by_team, const std::function<void(const Expr&)>& body) {
        kernel.when(has_two, [&] { for_each_above(u, by_team, body); });
        kernel.barrier();
      };
      phase(true, [&](const Expr& v) { kernel.fetch_or(marks, word_of(v), v.like(1) << (v & 31)); });
      phase(false, [&](const Expr& v) {
        for_each_above(v, true,
                       [&](const Expr& w) { found.add((kernel.latest(marks, word_of(w)) >> (w & 31)) & 1); });
      });
      phase(true, [&](const Expr& v) { kernel.write(marks, word_of(v), v.like(0)); });
    });
  });
  kernel.write(counts, kernel.row(), kernel.across(found.get(), Op::add));
  kernel.run(teams, 4 * (size + upward.neighbours.size()) / teams);
  return sum(counts).item<std::int64_t>();
}

}  // namespace

std::int64_t triangles(const Graph& graph) {
  if (graph.edge_count() == 0) return 0;
  const auto mean_degree =
      static_cast<double>(graph.edge_count()) / static_cast<double>(graph.vertex_count());
  return Placed::run(graph, 1 + mean_degree, false, [](const Placed& placed) {
    Adjacency edges = placed.graph().outgoing();
    if (!placed.graph().is_symmetric()) {
      edges = compress(sources_of(edges), edges.neighbours, {}, placed.size(), Direction::undirected);
    }
    return count_closed(placed, keep_upward(placed, edges));
  });
}

}  // namespace streamfuse::graph
