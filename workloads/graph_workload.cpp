#include "graph_workload.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace workloads {

namespace {

using sf::graph::Graph;

std::string describe_reach(const Column& lengths, std::string_view farthest_name) {
  return std::visit(
      [&]<class T>(const std::vector<T>& values) {
        std::int64_t reached = 0;
        T farthest = 0;
        for (const T length : values) {
          if (static_cast<double>(length) < 0 || std::isinf(length)) continue;
          ++reached;
          farthest = std::max(farthest, length);
        }
        return fmt::format("{} reached, {} {}", reached, farthest_name, farthest);
      },
      lengths);
}

Column label_serially(const SerialGraph& graph, const Column& ids, std::int32_t /*source*/) {
  return std::visit(
      [&]<class T>(const std::vector<T>& values) -> Column {
        std::vector<T> labels;
        labels.reserve(values.size());
        for (const std::int32_t position : graph.components()) labels.push_back(values[position]);
        return labels;
      },
      ids);
}

/// One vertex in each is its own label.
std::string count_components(const Column& result, const Column& ids) {
  return std::visit(
      [&]<class T>(const std::vector<T>& values) {
        const auto& labels = std::get<std::vector<T>>(result);
        std::int64_t count = 0;
        for (std::size_t vertex = 0; vertex < labels.size(); ++vertex) {
          count += labels[vertex] == values[vertex] ? 1 : 0;
        }
        return std::to_string(count);
      },
      ids);
}

Column rank_serially(const SerialGraph& graph, const Column& /*ids*/, std::int32_t /*source*/) {
  const std::vector ranks = graph.pagerank();
  return std::vector<float>(ranks.begin(), ranks.end());
}

std::string name_top_vertices(const Column& result, const Column& ids) {
  const auto& ranks = std::get<std::vector<float>>(result);
  if (ranks.empty()) return "no vertices";
  std::vector<std::pair<float, std::size_t>> order;
  order.reserve(ranks.size());
  for (const float rank : ranks) order.emplace_back(-rank, order.size());
  const auto top = std::span(order).first(std::min<std::size_t>(3, order.size()));
  std::partial_sort(order.begin(), order.begin() + std::ssize(top), order.end());
  std::vector<std::string> words;
  for (const auto& [negated, vertex] : top) {
    words.push_back(fmt::format("{} ({:.3g})", format_element(ids, vertex), -negated));
  }
  return fmt::format("top {}", fmt::join(words, ", "));
}

/// Each side stops within tolerance / (1 - damping) of the true ranks, in all.
constexpr double rank_tolerance =
    2 * sf::graph::RankOptions().tolerance / (1 - sf::graph::RankOptions().damping);

constexpr std::array<GraphWorkload, 5> list{{
    {.name = "bfs",
     .summary = "each vertex's steps from the source",
     .value_name = "depth",
     .run = [](const Graph& graph, std::int64_t source) { return sf::graph::bfs(graph, source).depths; },
     .run_serially = [](const SerialGraph& graph, const Column&, std::int32_t source) -> Column {
       return graph.bfs(source).depths;
     },
     .describe = [](const Column& depths, const Column&) { return describe_reach(depths, "depth"); },
     .takes_a_source = true},
    {.name = "sssp",
     .summary = "each vertex's distance from the source",
     .value_name = "distance",
     .run = [](const Graph& graph, std::int64_t source) { return sf::graph::shortest_paths(graph, source); },
     .run_serially = [](const SerialGraph& graph, const Column&,
                        std::int32_t source) { return graph.shortest_paths(source); },
     .describe = [](const Column& distances, const Column&) { return describe_reach(distances, "farthest"); },
     .takes_a_source = true},
    {.name = "components",
     .summary = "the smallest id that each vertex is connected to",
     .value_name = "component",
     .run = [](const Graph& graph, std::int64_t) { return sf::graph::components(graph).labels; },
     .run_serially = label_serially,
     .describe = count_components},
    {.name = "pagerank",
     .summary = "each vertex's PageRank",
     .value_name = "rank",
     .run = [](const Graph& graph, std::int64_t) { return sf::graph::pagerank(graph); },
     .run_serially = rank_serially,
     .describe = name_top_vertices,
     .total_tolerance = rank_tolerance},
    {.name = "triangles",
     .summary = "how many triangles there are",
     .run =
         [](const Graph& graph, std::int64_t) {
           return sf::asarray(std::array{sf::graph::triangles(graph)}, sf::Device()).reshape({});
         },
     .run_serially = [](const SerialGraph& graph, const Column&, std::int32_t) -> Column {
       return std::vector{graph.triangles()};
     },
     .describe = [](const Column& count, const Column&) { return format_element(count, 0); }},
}};

}  // namespace

std::span<const GraphWorkload> all_on_graphs() { return list; }

}  // namespace workloads
