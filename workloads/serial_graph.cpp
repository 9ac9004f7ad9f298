#include "serial_graph.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <queue>
#include <stdexcept>

namespace workloads {

SerialGraph::SerialGraph(const sf::graph::Graph& graph) {
  const sf::graph::Adjacency edges = graph.outgoing();
  offsets_ = edges.offsets.to_vector<std::uint32_t>();
  neighbours_ = edges.neighbours.to_vector<std::int32_t>();
  if (edges.weights) weights_ = to_column(*edges.weights);
}

std::span<const std::int32_t> SerialGraph::neighbours_of(std::int32_t vertex) const {
  return std::span(neighbours_).subspan(offsets_[vertex], offsets_[vertex + 1] - offsets_[vertex]);
}

SerialGraph::Tree SerialGraph::bfs(std::int32_t source) const {
  Tree tree{std::vector(size(), -1), std::vector(size(), -1)};
  tree.depths[source] = 0;
  tree.parents[source] = source;
  std::vector queue{source};
  for (std::size_t head = 0; head < queue.size(); ++head) {
    const std::int32_t from = queue[head];
    for (const std::int32_t to : neighbours_of(from)) {
      if (tree.depths[to] < 0) {
        tree.depths[to] = tree.depths[from] + 1;
        tree.parents[to] = from;
        queue.push_back(to);
      } else if (tree.depths[to] == tree.depths[from] + 1) {
        tree.parents[to] = std::min(tree.parents[to], from);
      }
    }
  }
  return tree;
}

template <class Distance, class Weight>
std::vector<Distance> SerialGraph::dijkstra(std::int32_t source, const std::vector<Weight>& weights) const {
  using Limits = std::numeric_limits<Distance>;
  // A negative cycle would never end.
  const auto bad =
      std::ranges::find_if(weights, [](Weight weight) { return !(static_cast<double>(weight) >= 0); });
  if (bad != weights.end()) {
    throw std::runtime_error(
        fmt::format("shortest paths cannot take weights that are negative or NaN, but one is {}", *bad));
  }
  const Distance far = Limits::has_infinity ? Limits::infinity() : Limits::max();
  std::vector<Distance> distances(size(), far);
  using Entry = std::pair<Distance, std::int32_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> nearest;
  nearest.emplace(distances[source] = 0, source);
  while (!nearest.empty()) {
    const auto [distance, from] = nearest.top();
    nearest.pop();
    if (distance > distances[from]) continue;
    for (std::uint32_t edge = offsets_[from]; edge < offsets_[from + 1]; ++edge) {
      if (!Limits::has_infinity && static_cast<Distance>(weights[edge]) > far - distance) continue;
      const Distance through = distance + static_cast<Distance>(weights[edge]);
      if (through < distances[neighbours_[edge]]) {
        nearest.emplace(distances[neighbours_[edge]] = through, neighbours_[edge]);
      }
    }
  }
  if constexpr (!Limits::has_infinity) std::ranges::replace(distances, far, -1);
  return distances;
}

Column SerialGraph::shortest_paths(std::int32_t source) const {
  if (!weights_) return dijkstra<std::int64_t>(source, std::vector<std::uint8_t>(neighbours_.size(), 1));
  return std::visit(
      [&]<class T>(const std::vector<T>& weights) -> Column {
        return dijkstra<std::conditional_t<std::is_floating_point_v<T>, T, std::int64_t>>(source, weights);
      },
      *weights_);
}

std::vector<std::int32_t> SerialGraph::components() const {
  std::vector<std::int32_t> labels(size());
  std::iota(labels.begin(), labels.end(), 0);
  const auto root = [&](std::int32_t vertex) {
    while (labels[vertex] != vertex) vertex = labels[vertex] = labels[labels[vertex]];
    return vertex;
  };
  for (std::int32_t from = 0; from < size(); ++from) {
    for (const std::int32_t to : neighbours_of(from)) {
      const auto [low, high] = std::minmax({root(from), root(to)});
      labels[high] = low;
    }
  }
  for (std::int32_t& label : labels) label = labels[label];
  return labels;
}

std::vector<double> SerialGraph::pagerank(const sf::graph::RankOptions& options) const {
  std::vector ranks(size(), 1.0 / size());
  std::vector<double> next(size());
  for (std::int64_t step = 0; step < options.most_steps; ++step) {
    std::ranges::fill(next, 0);
    double dangling = 0;
    for (std::int32_t from = 0; from < size(); ++from) {
      const auto neighbours = neighbours_of(from);
      if (neighbours.empty()) dangling += ranks[from];
      for (const std::int32_t to : neighbours) {
        next[to] += ranks[from] / static_cast<double>(neighbours.size());
      }
    }
    double change = 0;
    for (std::int32_t vertex = 0; vertex < size(); ++vertex) {
      next[vertex] =
          ((1 - options.damping) / size()) + (options.damping * (next[vertex] + (dangling / size())));
      change += std::abs(next[vertex] - ranks[vertex]);
    }
    ranks.swap(next);
    if (change < options.tolerance) break;
  }
  return ranks;
}

std::int64_t SerialGraph::triangles() const {
  std::vector<std::int64_t> degrees(size());
  for (std::int32_t vertex = 0; vertex < size(); ++vertex) {
    degrees[vertex] = std::ssize(neighbours_of(vertex));
  }
  for (const std::int32_t to : neighbours_) ++degrees[to];

  std::vector<std::vector<std::int32_t>> above(size());
  for (std::int32_t from = 0; from < size(); ++from) {
    for (const std::int32_t to : neighbours_of(from)) {
      const auto [low, high] = std::minmax({std::pair(degrees[from], from), std::pair(degrees[to], to)});
      if (from != to) above[low.second].push_back(high.second);
    }
  }
  for (std::vector<std::int32_t>& list : above) {
    std::ranges::sort(list);
    list.erase(std::ranges::unique(list).begin(), list.end());
  }

  std::int64_t count = 0;
  std::vector<std::int32_t> common;
  for (const std::vector<std::int32_t>& list : above) {
    for (const std::int32_t other : list) {
      common.clear();
      std::ranges::set_intersection(list, above[other], std::back_inserter(common));
      count += std::ssize(common);
    }
  }
  return count;
}

}  // namespace workloads
