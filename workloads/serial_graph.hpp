// The textbook's graph algorithms, on one thread, for checking and timing the library's against. Vertices
// are positions.
#pragma once

#include <streamfuse/graph.hpp>
#include <vector>

#include "workload.hpp"

namespace workloads {

class SerialGraph {
 public:
  explicit SerialGraph(const sf::graph::Graph& graph);

  struct Tree {
    std::vector<std::int32_t> depths;
    std::vector<std::int32_t> parents;
  };
  /// By a queue.
  Tree bfs(std::int32_t source) const;
  /// By Dijkstra's method, in the types that the library gives. Throws for a weight that is negative or NaN.
  Column shortest_paths(std::int32_t source) const;
  /// By union and find.
  std::vector<std::int32_t> components() const;
  /// By the power method, in double precision.
  std::vector<double> pagerank(const sf::graph::RankOptions& options = {}) const;
  /// By merging sorted lists.
  std::int64_t triangles() const;

 private:
  std::int32_t size() const { return static_cast<std::int32_t>(offsets_.size() - 1); }
  std::span<const std::int32_t> neighbours_of(std::int32_t vertex) const;
  template <class Distance, class Weight>
  std::vector<Distance> dijkstra(std::int32_t source, const std::vector<Weight>& weights) const;

  std::vector<std::uint32_t> offsets_;
  std::vector<std::int32_t> neighbours_;
  std::optional<Column> weights_;
};

}  // namespace workloads
