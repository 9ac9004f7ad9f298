// Published graphs and their published answers.
#include <fmt/core.h>

#include <fstream>
#include <sstream>

#include "support/arrays.hpp"
#include "support/system.hpp"

namespace support {
namespace {

namespace graph = sf::graph;
using graph::Direction;
using graph::Graph;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr std::array kinds{std::pair("dir", Direction::directed), std::pair("undir", Direction::undirected)};

std::string ldbc(std::string_view algorithm, std::string_view kind, std::string_view part) {
  return public_data(fmt::format("graphs/ldbc/{}/{}-{}", algorithm, kind, part));
}

/// Each line has a vertex and then its neighbours.
Graph from_adjacency_list(const std::string& path, Direction direction) {
  std::string edges;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::istringstream ids(line);
    std::string source;
    ids >> source;
    for (std::string target; ids >> target;) edges += fmt::format("{} {}\n", source, target);
  }
  const TemporaryFolder folder;
  write_file(folder / "edges", edges);
  return graph::load(folder / "edges", direction);
}

/// The tolerance is relative. LDBC writes the largest int64 for a vertex that BFS does not reach.
void expect_output(const Graph& graph, const Array& result, const std::string& path, double tolerance = 0) {
  std::vector<double> ids;
  std::vector<testing::Matcher<double>> values;
  std::ifstream file(path);
  for (std::string id, text; file >> id >> text;) {
    const double value = text == std::to_string(INT64_MAX) ? -1 : std::stod(text);
    ids.push_back(std::stod(id));
    values.push_back(testing::DoubleNear(value, value == infinity ? 0 : tolerance * std::abs(value)));
  }
  EXPECT_EQ(doubles(graph.ids()), ids) << path;
  EXPECT_THAT(doubles(result), testing::ElementsAreArray(values)) << path;
}

TEST(Ldbc, Bfs) {
  SKIP_WITHOUT_FILE(public_data("graphs/ldbc/bfs"));
  for (const auto& [kind, direction] : kinds) {
    const Graph graph = from_adjacency_list(ldbc("bfs", kind, "input"), direction);
    expect_output(graph, graph::bfs(graph, 1).depths, ldbc("bfs", kind, "output"));
  }
}

TEST(Ldbc, ShortestPaths) {
  SKIP_WITHOUT_FILE(public_data("graphs/ldbc/sssp"));
  for (const auto& [kind, direction] : kinds) {
    const Graph graph = graph::load(ldbc("sssp", kind, "input.e"), direction);
    expect_output(graph, graph::shortest_paths(graph, 1), ldbc("sssp", kind, "output"), 1e-4);
  }
}

TEST(Ldbc, Components) {
  SKIP_WITHOUT_FILE(public_data("graphs/ldbc/wcc"));
  for (const auto& [kind, direction] : kinds) {
    const Graph graph = from_adjacency_list(ldbc("wcc", kind, "input"), direction);
    expect_output(graph, graph::components(graph).labels, ldbc("wcc", kind, "output"));
  }
}

TEST(Ldbc, PageRank) {
  SKIP_WITHOUT_FILE(public_data("graphs/ldbc/pr"));
  for (const auto& [kind, direction] : kinds) {
    const Graph graph = from_adjacency_list(ldbc("pr", kind, "input"), direction);
    const Array ranks =
        graph::pagerank(graph, {.tolerance = 0, .most_steps = direction == Direction::directed ? 14 : 26});
    expect_output(graph, ranks, ldbc("pr", kind, "output"), 1e-4);
  }
}

bool is_cuda_double() { return is_simulated() && device().name.starts_with("cuda"); }

void expect_counts(const std::string& name, std::int64_t vertices, std::int64_t components,
                   std::int64_t triangles) {
  const std::string path = public_data("graphs/" + name);
  SKIP_WITHOUT_FILE(path);
  const graph::Edges edges = graph::read_edges(path);
  EXPECT_EQ(edges.sources.device(), sf::default_device());
  for (const auto& [kind, direction] : kinds) {
    const Graph graph(edges, direction);
    EXPECT_EQ(graph.vertex_count(), vertices) << kind;
    EXPECT_EQ(graph::components(graph).count, components) << kind;
    EXPECT_EQ(graph::triangles(graph), triangles) << kind;
  }
}

TEST(PublicGraphs, Rome) { expect_counts("rome99.gr", 3353, 1, 132); }
TEST(PublicGraphs, Stanford) { expect_counts("wb-cs-stanford.mtx", 9914, 522, 31'597); }
TEST(PublicGraphs, NetScience) { expect_counts("netscience.mtx", 1589, 396, 3764); }
TEST(PublicGraphs, Facebook) { expect_counts("facebook_combined.txt.gz", 4039, 1, 1'612'010); }

TEST(PublicGraphs, Enron) {
  if (is_cuda_double()) GTEST_SKIP() << "it is too large for the CUDA double";
  expect_counts("email-Enron.txt.gz", 36'692, 1065, 727'044);
}

TEST(PublicGraphs, Roads) {
  if (is_cuda_double()) GTEST_SKIP() << "it is too large for the CUDA double";
  expect_counts("USA-road-NE.txt.gz", 1'524'453, 1, 37'012);
}

/// Beside some files with a symmetry is the same matrix written out in full.
TEST(PublicGraphs, MatrixMarketSamples) {
  const std::string folder = public_data("formats/mtx");
  SKIP_WITHOUT_FILE(folder);
  int compared = 0;
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(folder)) {
    SCOPED_TRACE(path);
    try {
      const graph::Adjacency edges = graph::load(path).outgoing();
      const std::string in_full = fmt::format("{}/{}_general.mtx", folder, path.stem().string());
      if (!std::filesystem::exists(in_full)) continue;
      const graph::Adjacency wanted = graph::load(in_full).outgoing();
      EXPECT_TRUE(same(edges.offsets, wanted.offsets));
      EXPECT_TRUE(same(edges.neighbours, wanted.neighbours));
      EXPECT_EQ(doubles(edges.weights.value_or(1)), doubles(wanted.weights.value_or(1)));
      ++compared;
    } catch (const sf::Error& error) {
      EXPECT_THAT(error.what(), HasSubstr("is not a graph"));
    }
  }
  EXPECT_EQ(compared, 6);
}

}  // namespace
}  // namespace support
