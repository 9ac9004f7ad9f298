// Graphs. streamfuse/graph.py gives these their signatures.
#include "casters.hpp"

namespace binding {

using namespace nb::literals;
using sf::graph::Graph;
using sf::graph::Vertices;
using Id = std::int64_t;

namespace {

auto as_tuple(const sf::graph::Edges& edges) {
  return std::tuple(edges.sources, edges.targets, edges.weights, edges.vertices);
}

void bind_building(nb::module_& module) {
  nb::class_<Vertices>(module, "Vertices")
      .def_static("up_to_largest", Vertices::up_to_largest)
      .def_static("that_occur", Vertices::that_occur)
      .def_static("counted", Vertices::counted)
      .def_prop_ro("is_counted", [](const Vertices& self) { return self.kind == Vertices::Kind::counted; })
      .def_ro("count", &Vertices::count)
      .def_ro("first", &Vertices::first);
  nb::class_<Graph>(module, "Graph")
      .def_prop_ro("vertex_count", &Graph::vertex_count)
      .def_prop_ro("edge_count", &Graph::edge_count)
      .def_prop_ro("is_symmetric", &Graph::is_symmetric)
      .def_prop_ro("device", &Graph::device);
  define(
      module, "build_graph",
      [](const Array& sources, const Array& targets, const std::optional<Array>& weights,
         const Vertices& vertices, bool is_directed) {
        using enum sf::graph::Direction;
        return Graph({sources, targets, weights, vertices}, is_directed ? directed : undirected);
      },
      "sources"_a, "targets"_a, "weights"_a.none(), "vertices"_a, "is_directed"_a);
  define(module, "move_graph", [](const Graph& graph, sf::Device device) { return graph.to(device); });
  define(module, "graph_ids", [](const Graph& graph) { return graph.ids(); });
  define(module, "graph_position", [](const Graph& graph, Id id) { return graph.position_of(id); });
  define(module, "graph_rows", [](const Graph& graph) {
    const sf::graph::Adjacency edges = graph.outgoing();
    return std::tuple(edges.offsets, edges.neighbours, edges.weights);
  });
  define(module, "read_edges", [](const std::string& path) { return as_tuple(sf::graph::read_edges(path)); });
  define(module, "kronecker", [](int scale, std::int64_t degree, std::uint64_t seed) {
    sf::Random random(seed);
    return as_tuple(sf::graph::kronecker(scale, degree, random));
  });
}

}  // namespace

void bind_graphs(nb::module_& module) {
  bind_building(module);
  define(module, "bfs", [](const Graph& graph, Id source) {
    const sf::graph::Tree tree = sf::graph::bfs(graph, source);
    return std::pair(tree.depths, tree.parents);
  });
  define(module, "shortest_paths", sf::graph::shortest_paths, "graph"_a, "source"_a, "delta"_a.none());
  define(module, "components", [](const Graph& graph) {
    const sf::graph::Components found = sf::graph::components(graph);
    return std::pair(found.labels, found.count);
  });
  define(module, "pagerank",
         [](const Graph& graph, double damping, double tolerance, std::int64_t most_steps, sf::Type type) {
           return sf::graph::pagerank(graph, {damping, tolerance, most_steps, type});
         });
  define(module, "triangles", sf::graph::triangles);
  define(module, "multiply_graph", sf::graph::multiply);
}

}  // namespace binding
