// Our side of the graph cases. The input's path comes before the harness's arguments, and the size is its
// number of vertices. graph_peers.py says what the checksums are.
#include <filesystem>
#include <map>
#include <streamfuse/streamfuse.hpp>

#include "harness.hpp"

namespace sf = streamfuse;

namespace {

using sf::Array;

/// On the host, where every sum is exact.
double total(const Array& x) { return bench::total(sf::astype(x, sf::int64).to_vector<std::int64_t>()); }

void run(bench::Harness& harness, std::filesystem::path path) {
  const sf::Device device(harness.device());
  const sf::DeviceScope scope(device);
  harness.wait = [&] { device.wait(); };
  std::map<std::string, Array> input;
  for (const auto& [name, array] : sf::load_all(path)) input.emplace(name, array);
  const sf::graph::Graph graph(
      {sf::repeat(sf::arange(harness.size(), sf::int32), sf::diff(input.at("offsets"))),
       input.at("neighbours"), input.at("weights"), sf::graph::Vertices::counted(harness.size())});

  const auto time = [&](const std::string& name, const auto& make, const auto& checksum) {
    std::optional<decltype(make())> result;
    harness.time(name, [&] { result = make(); }, [&] { return checksum(result.value()); });
  };
  const auto forced = [](const Array& x) {
    sf::eval(x);
    return x;
  };
  const auto total_length = [](const Array& lengths) { return total(lengths + 1); };
  for (const std::int32_t source : input.at("sources").to_vector<std::int32_t>()) {
    const auto search = [&] {
      const sf::graph::Tree tree = sf::graph::bfs(graph, source);
      sf::eval(std::vector{tree.depths, tree.parents});
      return tree.depths;
    };
    time("bfs:" + std::to_string(source), search, total_length);
    time(
        "sssp:" + std::to_string(source), [&] { return forced(sf::graph::shortest_paths(graph, source)); },
        total_length);
  }
  const auto count_components = [&] {
    const sf::graph::Components found = sf::graph::components(graph);
    sf::eval(found.labels);
    return found.count;
  };
  time("components", count_components, std::identity());
  time(
      "pagerank", [&] { return forced(sf::graph::pagerank(graph, {.tolerance = 1e-4})); },
      [](const Array& ranks) { return sf::max(ranks).item<double>(); });
  time("triangles", [&] { return sf::graph::triangles(graph); }, std::identity());
  const auto read = [&, text = path.replace_extension("mtx")] {
    const sf::graph::Edges edges = sf::graph::read_edges(text);
    sf::eval(std::vector{edges.sources, edges.targets, edges.weights.value()});
    return edges.weights.value();
  };
  time("read", read, total);
}

}  // namespace

int main(int argc, char** argv) {
  return bench::run_contender("streamfuse", argc - 1, argv + 1,
                              [&](bench::Harness& harness) { run(harness, argv[1]); });
}
