// Graphs in compressed sparse rows, and algorithms on them. All run at once, on the graph's device, and give
// the same results every time.
#pragma once

#include <cstdint>
#include <optional>
#include <streamfuse/array.hpp>
#include <streamfuse/random.hpp>
#include <string>

namespace streamfuse::graph {

/// Which ids are vertices.
struct Vertices {
  enum class Kind : std::uint8_t { up_to_largest, that_occur, counted };

  /// From 0 to the largest that an edge has, so that an id is also a position in the results.
  static Vertices up_to_largest() { return {}; }
  /// Only those that some edge has, however far apart.
  static Vertices that_occur() { return {Kind::that_occur}; }
  static Vertices counted(std::int64_t count, std::int64_t first = 0) {
    return {Kind::counted, count, first};
  }

  Kind kind = Kind::up_to_largest;
  std::int64_t count = 0;
  std::int64_t first = 0;
};

/// Arrays of one length. Ids are integers that are not negative, and weights are real numbers.
struct Edges {
  Array sources;
  Array targets;
  std::optional<Array> weights{};
  Vertices vertices{};
};

enum class Direction : std::uint8_t {
  directed,    ///< Every edge is kept as it is, repeats too.
  undirected,  ///< Every edge goes both ways. Repeats merge, and keep the least weight.
};

/// The neighbours of the vertex at position i are from offsets[i] up to offsets[i + 1], ascending.
struct Adjacency {
  Array offsets;     ///< uint32.
  Array neighbours;  ///< int32 positions.
  std::optional<Array> weights{};
};

/// It never changes. A result has an element for each vertex, in the order of `ids()`.
class Graph {
 public:
  explicit Graph(const Edges& edges, Direction direction = Direction::directed);

  std::int64_t vertex_count() const { return ids_.size(); }
  /// An undirected edge counts once for each way.
  std::int64_t edge_count() const { return outgoing_.neighbours.size(); }
  /// Whether every edge has a reverse.
  bool is_symmetric() const { return is_symmetric_; }

  /// Ascending. They are int32 if they fit, and otherwise int64.
  Array ids() const;
  /// Throws if it is not a vertex.
  std::int64_t position_of(std::int64_t id) const;
  /// The ids at these positions, and -1 for -1. Throws for any other that is out of range.
  Array ids_at(const Array& positions) const;

  Adjacency outgoing() const;
  /// It has no weights.
  Adjacency incoming() const;

  Device device() const { return ids_.device(); }
  Graph to(Device device) const;

 private:
  friend class Placed;

  template <class Change>
  Graph with_arrays(const Change& change) const;
  Array ids_at_valid(const Array& positions) const;

  Array ids_;
  std::optional<std::int64_t> first_id_;  ///< If they have no gaps.
  Adjacency outgoing_;
  Adjacency incoming_;
  bool is_symmetric_ = false;
};

/// Both are -1 for a vertex that is not reached.
struct Tree {
  Array depths;   ///< int32.
  Array parents;  ///< The smallest id among those one step nearer. The source is its own parent.
};
Tree bfs(const Graph& graph, std::int64_t source);

/// Distances in the weights' float type, with infinity for no path; or, for integer weights and for none,
/// as int64 with -1. Throws for a weight that is negative or NaN. `delta` changes only the speed, and by
/// default follows from the graph.
Array shortest_paths(const Graph& graph, std::int64_t source, std::optional<double> delta = {});

/// Edges join their ends whichever way they point.
struct Components {
  Array labels;  ///< The smallest id in each vertex's component.
  std::int64_t count;
};
Components components(const Graph& graph);

struct RankOptions {
  double damping = 0.85;
  /// It stops once a step would change the ranks by less than this in all, or only by rounding. With 0, it
  /// takes exactly `most_steps` plain steps.
  double tolerance = 1e-6;
  std::int64_t most_steps = 1000;  ///< It throws if they do not reach a tolerance above 0.
  Type type = float32;
};
/// They add up to 1. A vertex with no edges out shares its rank among all. Weights are not used.
Array pagerank(const Graph& graph, const RankOptions& options = {});

/// Direction, loops and repeated edges are ignored.
std::int64_t triangles(const Graph& graph);

/// The sparse matrix times a vector: for each vertex, the sum over its edges of the weight, or 1, times the
/// target's element.
Array multiply(const Graph& graph, const Array& x);

/// Graph 500's skewed random graph, with 2^scale vertices and `degree` times as many edges, among them
/// loops and repeats. It is the same on every device.
Edges kronecker(int scale, std::int64_t degree, Random& random);

/// From Matrix Market, DIMACS .gr or an edge list, plain or gzipped, onto the default device. Throws, giving
/// the line and the cause, if it is broken or ambiguous.
Edges read_edges(const std::string& path);

inline Graph load(const std::string& path, Direction direction = Direction::directed) {
  return Graph(read_edges(path), direction);
}

}  // namespace streamfuse::graph
