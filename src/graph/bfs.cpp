// Direction-optimising breadth-first search (Beamer, Asanovic and Patterson, 2012). A small frontier pushes
// along its edges. Once it has a good share of them all, each vertex that is left looks for a parent
// instead, and most find one at once.
#include <streamfuse/streamfuse.hpp>

#include "graph/frontier.hpp"

namespace streamfuse::graph {

namespace {

constexpr std::int64_t edge_share_to_pull = 20;
constexpr std::int64_t vertex_share_to_push = 18;

Tree search(const Placed& placed, std::int64_t source) {
  const Array depths = marked(placed.size(), source, 0, -1, int32);
  const Array parents = marked(placed.size(), source, source, -1, int32);
  const auto reach = [&](const Frontier& frontier, const Step& step) {
    step.kernel.write(depths, step.to, step.round + 1);
    frontier.add(step);
  };
  const auto offer_parent = [&](const Frontier& frontier, const Step& step) {
    Irregular& kernel = step.kernel;
    // Unsigned, so that both also hold for -1.
    kernel.when(kernel.latest(depths, step.to).cast(uint32) > step.round.cast(uint32), [&] {
      kernel.when(step.from < kernel.latest(parents, step.to).cast(uint32), [&] {
        kernel.when(kernel.fetch_min(parents, step.to, step.from) < 0, [&] { reach(frontier, step); });
      });
    });
  };
  // A neighbour that has been reached is in the frontier, or this vertex would have been reached too.
  const auto take_parent = [&](const Frontier& frontier, const Step& step) {
    step.kernel.write(parents, step.to, step.from);
    reach(frontier, step);
  };

  Frontier frontier(placed, source, {offer_parent});
  while (const auto edges = frontier.push_while_small()) {
    if (*edges * edge_share_to_pull < placed.graph().edge_count() + placed.size()) {
      frontier.push();
      continue;
    }
    std::int64_t before = 0;
    do {
      before = frontier.size();
      frontier.pull(placed.graph().incoming(), depths < 0, take_parent);
    } while (frontier.size() * vertex_share_to_push > placed.size() || frontier.size() >= 2 * before);
  }
  return {placed.deliver(depths), placed.deliver(placed.ids_at(parents))};
}

}  // namespace

Tree bfs(const Graph& graph, std::int64_t source) {
  const std::int64_t position = graph.position_of(source);
  return Placed::run(graph, 0.25, true, [&](const Placed& placed) { return search(placed, position); });
}

}  // namespace streamfuse::graph
