// Each algorithm against its serial verifier, on graphs of many shapes.
#include <numeric>

#include "serial_graph.hpp"
#include "support/arrays.hpp"

namespace support {
namespace {

namespace graph = sf::graph;
using graph::Direction;
using graph::Graph;
using Ints = std::vector<std::int32_t>;
using workloads::SerialGraph;

struct Shape {
  std::string name;
  graph::Edges edges;
  Direction direction;
};

graph::Edges edges_of(const Ints& sources, const Ints& targets, std::int64_t size) {
  return {sf::asarray(sources), sf::asarray(targets), {}, graph::Vertices::counted(size)};
}

Ints below(std::int32_t limit, std::int64_t count, std::uint32_t seed) {
  std::mt19937 generator(seed);
  Ints values(count);
  for (std::int32_t& value : values) value = static_cast<std::int32_t>(generator() % limit);
  return values;
}

/// The largest have frontiers too large for one team, and the paths more levels than one launch runs.
std::vector<Shape> shapes() {
  const auto size = static_cast<std::int32_t>(large_size() / 5);
  Ints all(size);
  std::iota(all.begin(), all.end(), 0);
  Ints shuffled(all.begin(), all.begin() + std::min(size, is_host() ? size : 1500));
  std::ranges::shuffle(std::span(shuffled).subspan(1), std::mt19937(1));
  const Ints before(shuffled.begin(), shuffled.end() - 1);
  const Ints after(shuffled.begin() + 1, shuffled.end());
  sf::Random random(1);
  const graph::Edges skewed = graph::kronecker(std::bit_width<std::uint32_t>(size) - 3, 8, random);
  return {
      {"one vertex", edges_of({}, {}, 1), Direction::directed},
      {"no edges", edges_of({}, {}, 70), Direction::undirected},
      {"loops and repeats", edges_of({0, 0, 0, 1, 2, 2, 1, 4}, {0, 1, 1, 2, 0, 2, 0, 3}, 6),
       Direction::directed},
      {"star", edges_of(Ints(size, 0), all, size), Direction::undirected},
      {"inward star", edges_of(all, Ints(size, 7), size), Direction::directed},
      {"path", edges_of(before, after, size), Direction::undirected},
      {"sparse", edges_of(below(size, size, 2), below(size, size, 3), size), Direction::undirected},
      {"random", edges_of(below(size, 3L * size, 4), below(size, 3L * size, 5), size), Direction::directed},
      {"thin", edges_of(below(200, 500, 14), below(200, 500, 15), 200), Direction::directed},
      {"thin both ways", edges_of(below(60, 100, 16), below(60, 100, 17), 60), Direction::undirected},
      {"dense", edges_of(below(70, 3000, 6), below(70, 3000, 7), 70), Direction::directed},
      {"skewed", skewed, Direction::undirected}};
}

void for_each_graph(const std::function<void(const Graph&, const SerialGraph&)>& check,
                    const std::function<Array(std::int64_t)>& weigh = {}) {
  for (Shape& shape : shapes()) {
    SCOPED_TRACE(shape.name);
    if (weigh) shape.edges.weights = weigh(shape.edges.sources.size());
    const Graph built(shape.edges, shape.direction);
    check(built, SerialGraph(built));
  }
}

std::int32_t busy_vertex(const Graph& graph) {
  return graph.edge_count() == 0 ? 0
                                 : graph.outgoing().neighbours[graph.edge_count() / 2].item<std::int32_t>();
}

void check_shortest_paths(const std::function<Array(std::int64_t)>& weigh, std::optional<double> delta = {}) {
  for_each_graph(
      [&](const Graph& built, const SerialGraph& serial) {
        const std::int32_t source = busy_vertex(built);
        EXPECT_TRUE(workloads::to_column(graph::shortest_paths(built, source, delta)) ==
                    serial.shortest_paths(source));
      },
      weigh);
}

TEST(Graphs, BreadthFirstSearchGivesTheSmallestParents) {
  for_each_graph([](const Graph& built, const SerialGraph& serial) {
    for (const std::int32_t source : {0, busy_vertex(built)}) {
      const graph::Tree tree = graph::bfs(built, source);
      const SerialGraph::Tree expected = serial.bfs(source);
      EXPECT_TRUE(same_bits(tree.depths.to_vector<std::int32_t>(), expected.depths));
      EXPECT_TRUE(same_bits(tree.parents.to_vector<std::int32_t>(), expected.parents));
    }
  });
}

TEST(Graphs, ShortestPathsByIntegers) {
  check_shortest_paths([](std::int64_t size) { return sf::asarray(below(200, size, 8)); });
}

TEST(Graphs, ShortestPathsByFloatsOfEveryMagnitude) {
  check_shortest_paths([](std::int64_t size) {
    std::vector<float> weights;
    for (const std::int32_t draw : below(6000, size, 9)) {
      weights.push_back(std::exp2((static_cast<float>(draw) / 100) - 30));
    }
    return sf::asarray(weights);
  });
}

TEST(Graphs, ShortestPathsIn64Bits) {
  const auto wide = [](std::int64_t size) {
    return sf::astype(sf::asarray(below(200, size, 10)), sf::int64) << 33;
  };
  if (!has_feature("int64-atomics")) {
    EXPECT_ERROR(device, "int64-atomics", check_shortest_paths(wide));
    return;
  }
  check_shortest_paths(wide);
  check_shortest_paths([](std::int64_t size) { return sf::asarray(below(200, size, 11)) / 7.0; }, 1e-9);
}

TEST(Graphs, ComponentsAreLabelledByTheirSmallestVertex) {
  for_each_graph([](const Graph& built, const SerialGraph& serial) {
    const graph::Components found = graph::components(built);
    const Ints expected = serial.components();
    EXPECT_TRUE(same_bits(found.labels.to_vector<std::int32_t>(), expected));
    EXPECT_EQ(found.count, std::set(expected.begin(), expected.end()).size());
  });
}

TEST(Graphs, PageRankIsWithinItsTolerance) {
  for_each_graph([](const Graph& built, const SerialGraph& serial) {
    const double tolerance = is_host() ? 1e-6 : 1e-2;
    const std::vector ranks = doubles(graph::pagerank(built, {.tolerance = tolerance}));
    const std::vector expected = serial.pagerank({.tolerance = 1e-12});
    const double error = std::transform_reduce(ranks.begin(), ranks.end(), expected.begin(), 0.0, std::plus(),
                                               [](double a, double b) { return std::abs(a - b); });
    EXPECT_LT(error, tolerance / (1 - 0.85));
    EXPECT_NEAR(std::reduce(ranks.begin(), ranks.end()), 1, 1e-5);
  });
}

TEST(Graphs, PageRankEndsOnEveryStar) {
  for (std::int64_t leaves = is_host() ? 1 : 63; leaves <= (is_host() ? 300 : 63); ++leaves) {
    for (const Direction direction : {Direction::directed, Direction::undirected}) {
      const Graph star({sf::arange(1, leaves + 1), sf::zeros({leaves}, sf::int64)}, direction);
      EXPECT_NEAR(graph::pagerank(star)[0].item<double>(),
                  SerialGraph(star).pagerank({.tolerance = 1e-12})[0], 7e-6)
          << leaves;
    }
  }
}

TEST(Graphs, TrianglesIgnoreDirectionLoopsAndRepeats) {
  for_each_graph([](const Graph& built, const SerialGraph& serial) {
    EXPECT_EQ(graph::triangles(built), serial.triangles());
  });
}

TEST(Graphs, MultiplyingSumsRepeatedEdges) {
  for (Shape& shape : shapes()) {
    const Ints weights = below(100, shape.edges.sources.size(), 12);
    const Ints x = below(100, shape.edges.vertices.count, 13);
    const Ints sources = shape.edges.sources.to_vector<std::int32_t>();
    const Ints targets = shape.edges.targets.to_vector<std::int32_t>();
    std::vector<std::int64_t> expected(x.size());
    for (std::size_t edge = 0; edge < sources.size(); ++edge) {
      expected[sources[edge]] += std::int64_t{weights[edge]} * x[targets[edge]];
    }
    shape.edges.weights = sf::asarray(weights);
    EXPECT_TRUE(
        same_bits(graph::multiply(Graph(shape.edges), sf::asarray(x)).to_vector<std::int64_t>(), expected))
        << shape.name;
  }
}

TEST(Graphs, AHubsSumIsAsAccurateAsAPairwiseOne) {
  const std::int64_t size = large_size();
  const Graph star({sf::zeros({size}, sf::int32), sf::arange(size)});
  const double exact = 0.3F * static_cast<double>(size);
  EXPECT_NEAR(graph::multiply(star, sf::full({size}, 0.3F, sf::float32))[0].item<double>(), exact,
              exact * 0x1p-24 * std::log2(size));
}

TEST(Graphs, ALongPathTakesFewLaunches) {
  const Graph path({sf::arange(1500), sf::arange(1, 1501)});
  sf::reset_counters();
  EXPECT_EQ(graph::bfs(path, 0).depths[-1].item<int>(), 1500);
  EXPECT_LT(sf::counters().launches, 12);
}

}  // namespace
}  // namespace support
