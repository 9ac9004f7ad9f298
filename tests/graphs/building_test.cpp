// Ids, directions, weights and errors.
#include "support/arrays.hpp"

namespace support {
namespace {

namespace graph = sf::graph;
using graph::Direction;
using graph::Graph;
using graph::Vertices;

Array ids(const std::vector<std::int64_t>& values) { return sf::asarray(values); }

TEST(Building, RowsAreSortedAndKeepRepeats) {
  const Graph built({ids({3, 0, 3, 0}), ids({1, 2, 0, 2}), make<float>({4}, {1, 2, 3, 4})});
  EXPECT_ARRAY(built.outgoing().offsets, {5}, {0, 2, 2, 2, 4});
  EXPECT_ARRAY(built.outgoing().neighbours, {4}, {2, 2, 0, 1});
  EXPECT_ARRAY(built.outgoing().weights.value_or(Array()), {4}, {2, 4, 3, 1});
  EXPECT_ARRAY(built.incoming().neighbours, {4}, {3, 3, 0, 0});
  EXPECT_FALSE(built.is_symmetric());
  EXPECT_TRUE(Graph({ids({0, 1}), ids({1, 0})}).is_symmetric());
}

TEST(Building, UndirectedEdgesMergeAndKeepTheLeastWeight) {
  const Graph built({ids({0, 1, 1, 2}), ids({1, 0, 2, 2}), make({4}, {5, 3, 7, 9})}, Direction::undirected);
  EXPECT_ARRAY(built.outgoing().neighbours, {5}, {1, 0, 2, 1, 2});
  EXPECT_ARRAY(built.outgoing().weights.value_or(Array()), {5}, {3, 3, 7, 7, 9});
}

TEST(Building, ResultsComeUnderTheUsersIds) {
  for (const std::int64_t step : {1L, 2L, 1000L, 200'000'000'000'000L}) {
    const Graph built({ids({2, 1, 5}) * step, ids({3, 2, 4}) * step, {}, Vertices::that_occur()});
    const auto id = [&](int number) { return static_cast<double>(number * step); };
    EXPECT_ARRAY(built.ids(), {5}, {id(1), id(2), id(3), id(4), id(5)});
    EXPECT_ARRAY(graph::bfs(built, 2 * step).parents, {5}, {-1, id(2), id(2), -1, -1});
    EXPECT_ARRAY(graph::components(built).labels, {5}, {id(1), id(1), id(1), id(4), id(4)});
    EXPECT_ARRAY(graph::shortest_paths(built, step), {5}, {0, 1, 2, -1, -1});
    EXPECT_ERROR(index, "there is no vertex 0; its 5 ids run from", graph::bfs(built, 0));
  }
}

TEST(Building, AGraphMayHaveNoVertices) {
  const Graph none({Array(), Array()});
  EXPECT_EQ(graph::components(none).count, 0);
  EXPECT_EQ(graph::triangles(none), 0);
  EXPECT_EQ(graph::pagerank(none).size(), 0);
  EXPECT_EQ(graph::multiply(none, Array()).size(), 0);
  EXPECT_ERROR(index, "there is no vertex 0", graph::shortest_paths(none, 0));
}

TEST(Building, WritingToItsArraysLeavesItAlone) {
  Array sources = ids({0, 1});
  const Graph built({sources, ids({1, 2})});
  sources[0] = 2;
  built.outgoing().neighbours[0] = 1'000'000;
  built.ids()[0] = 9;
  graph::components(built).labels[1] = 5;
  EXPECT_ARRAY(graph::bfs(built, 0).depths, {3}, {0, 1, 2});
  EXPECT_ARRAY(built.ids(), {3}, {0, 1, 2});
}

TEST(Building, ItMovesBetweenDevices) {
  const Graph built = Graph({ids({0, 1, 2}), ids({1, 2, 0})}).to(sf::Device("cpu"));
  EXPECT_EQ(graph::pagerank(built).device(), sf::Device("cpu"));
  EXPECT_EQ(graph::triangles(built.to(sf::default_device())), 1);
}

TEST(Building, BadInputNamesItsCause) {
  EXPECT_ERROR(value, "one length", Graph({ids({0, 1}), ids({1})}));
  EXPECT_ERROR(type, "ids must be integers", Graph({make<float>({1}, {0}), ids({1})}));
  EXPECT_ERROR(value, "one is -4", Graph({ids({-4}), ids({1})}));
  EXPECT_ERROR(value, "vertices that occur", Graph({ids({0}), ids({1'000'000'000'000'000})}));
  EXPECT_ERROR(index, "the id 0, but the 3 vertices count from 1",
               Graph({ids({0}), ids({1}), {}, Vertices::counted(3, 1)}));

  const auto weighed = [](const Array& weights) { return Graph({ids({0, 1}), ids({1, 2}), weights}); };
  EXPECT_ERROR(value, "but one is -2", graph::shortest_paths(weighed(make({2}, {1, -2})), 0));
  EXPECT_ERROR(value, "negative or NaN", graph::shortest_paths(weighed(make<float>({2}, {1, NAN})), 0));
  EXPECT_ERROR(value, "could pass 2^63", graph::shortest_paths(weighed(ids({INT64_MAX, 1})), 0));
  EXPECT_ARRAY(graph::shortest_paths(weighed(make<float>({2}, {-0.0F, INFINITY})), 0), {3}, {0, 0, INFINITY});
  EXPECT_ERROR(value, "delta", graph::shortest_paths(weighed(1), 0, 0));
  EXPECT_ERROR(value, "damping", graph::pagerank(weighed(1), {.damping = 1}));
  EXPECT_ERROR(value, "after 2 steps", graph::pagerank(weighed(1), {.most_steps = 2}));
  EXPECT_ERROR(index, "position 3 is out of range", weighed(1).ids_at(ids({-1, 3})));
  EXPECT_ERROR(value, "3 vertices", graph::multiply(weighed(1), ids({1})));
}

TEST(Building, KroneckerGraphsAreSkewedAndTheSameEverywhere) {
  const auto make_edges = [] {
    sf::Random random(5);
    return graph::kronecker(10, 16, random);
  };
  const graph::Edges edges = make_edges();
  // The likeliest source takes the upper half, with the chance 0.76, ten times.
  EXPECT_NEAR(sf::max(sf::bincount(edges.sources)).item<double>(), 16384 * std::pow(0.76, 10), 130);
  EXPECT_NEAR(sf::count_nonzero(edges.sources == edges.targets).item<double>(), 16384 * std::pow(0.62, 10),
              50);
  const sf::DeviceScope scope(sf::Device("cpu"));
  EXPECT_EQ(make_edges().targets.to_vector<int>(), edges.targets.to_vector<int>());
}

}  // namespace
}  // namespace support
