// Writes one input of the graph cases: a simple undirected graph in compressed sparse rows, with seeded
// weights, and sources in its largest component.
//
// It is run as `PROGRAM OUTPUT.npz kronecker SCALE`, `... grid SCALE` or `... file PATH`.
#include <iostream>

#include "serial_graph.hpp"

namespace sf = streamfuse;

namespace {

using sf::Array;
using sf::graph::Direction;
using sf::graph::Edges;
using sf::graph::Graph;

constexpr std::int64_t source_count = 4;

/// Of about 2^scale vertices. Like a road map, it has small degrees and long paths.
Edges grid(int scale) {
  const std::int64_t side = std::int64_t{1} << (scale / 2);
  const Array all = sf::arange(side * side);
  const Array left = all[all % side < side - 1];
  const Array upper = all[sf::slice(0, -side)];
  return {sf::concat({left, upper}), sf::concat({left + 1, upper + side})};
}

Edges make_edges(const std::string& kind, const std::string& detail, sf::Random& random) {
  if (kind == "kronecker") return sf::graph::kronecker(std::stoi(detail), 16, random);
  return kind == "grid" ? grid(std::stoi(detail)) : sf::graph::read_edges(detail);
}

/// Repeats merge first, or their least weight would skew the rest.
Graph with_weights(const Graph& graph, sf::Random& random) {
  const sf::graph::Adjacency edges = graph.outgoing();
  const Array sources = sf::repeat(sf::arange(graph.vertex_count(), sf::int32), sf::diff(edges.offsets));
  const Array is_upward = sources < edges.neighbours;
  const Array low = sources[is_upward];
  return Graph({low, edges.neighbours[is_upward], random.integers(1, 256, low.shape(), sf::int32),
                sf::graph::Vertices::counted(graph.vertex_count())},
               Direction::undirected);
}

void write_input(const std::string& path, const std::string& kind, const std::string& detail) {
  const sf::DeviceScope scope(sf::Device("cpu"));
  sf::Random random(1);
  const Graph graph = with_weights(Graph(make_edges(kind, detail, random), Direction::undirected), random);
  const Array labels = sf::asarray(workloads::SerialGraph(graph).components());
  const Array largest = graph.ids()[labels == sf::argmax(sf::bincount(labels))];
  const sf::graph::Adjacency edges = graph.outgoing();
  sf::save(path, std::vector<sf::NamedArray>{
                     {"offsets", edges.offsets},
                     {"neighbours", edges.neighbours},
                     {"weights", edges.weights.value_or(Array())},
                     {"sources", sf::take(largest, random.integers(0, largest.size(), {source_count}))},
                     {"reached", largest.size()}});
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 4) throw std::runtime_error("it takes an output file, a kind, and a scale or a path");
    write_input(argv[1], argv[2], argv[3]);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << argv[0] << ": " << error.what() << '\n';
    return 1;
  }
}
