#include <fmt/format.h>

#include <bit>
#include <map>

#include "base/files.hpp"
#include "graph_runner.hpp"
#include "suite.hpp"

namespace cli {

using sf::graph::Direction;
using sf::graph::Edges;
using workloads::GraphWorkload;

namespace {

/// The largest Kronecker graph within `size` edges, with weights from 1 to 255.
Edges generate_edges(std::int64_t size) {
  const std::int64_t degree = std::min<std::int64_t>(size, 16);
  const auto vertices = static_cast<std::uint64_t>(std::max<std::int64_t>(size / 16, 1));
  sf::Random random(1);
  Edges edges = sf::graph::kronecker(static_cast<int>(std::bit_width(vertices)) - 1, degree, random);
  edges.weights = random.integers(1, 256, edges.sources.shape(), sf::int32);
  return edges;
}

Edges first_edges(const Edges& all, std::int64_t count) {
  const sf::Slice first{0, count};
  return {all.sources[first], all.targets[first],
          all.weights ? std::optional<sf::Array>((*all.weights)[first]) : std::nullopt,
          sf::graph::Vertices::that_occur()};
}

class GraphSuite : public Suite {
 public:
  explicit GraphSuite(const CompareOptions& options)
      : direction_(options.is_undirected ? Direction::undirected : Direction::directed),
        is_generated_(!options.input) {
    const auto all = workloads::all_on_graphs();
    for (const std::string& name : options.algorithms) {
      chosen_.push_back(&*std::ranges::find(all, name, &GraphWorkload::name));
    }
    if (chosen_.empty()) {
      std::ranges::transform(all, std::back_inserter(chosen_), [](const auto& each) { return &each; });
    }

    // The edges, their sorted keys, the graph, the serial one and a device's copy are all held at once.
    if (is_generated_) check_size(options.size, 128, "edges");
    const sf::DeviceScope scope(sf::Device("cpu"));
    const Edges edges = options.input ? sf::graph::read_edges(*options.input) : generate_edges(options.size);
    whole_size_ = edges.sources.size();
    inputs_.try_emplace(whole_size_, edges, direction_, options.source);
  }

  std::vector<std::string_view> algorithms() const override {
    std::vector<std::string_view> names;
    std::ranges::transform(chosen_, std::back_inserter(names), &GraphWorkload::name);
    return names;
  }

  std::int64_t whole_size() const override { return whole_size_; }

  std::unique_ptr<Runner> prepare(std::size_t algorithm, std::int64_t size) override {
    const sf::DeviceScope scope(sf::Device("cpu"));
    if (!inputs_.contains(size)) {
      // A smaller graph may lack the user's source.
      inputs_.try_emplace(
          size, is_generated_ ? generate_edges(size) : first_edges(inputs_.at(whole_size_).edges, size),
          direction_, std::nullopt);
    }
    return std::make_unique<GraphRunner>(*chosen_[algorithm], inputs_.at(size));
  }

  void save(const std::string& path, const sf::Array& result) const override {
    if (has_extension(path, ".csv")) {
      sf::write_atomically(path, {format_csv(workloads::to_column(result))}, 0666);
    } else {
      sf::save(path, result);
    }
  }

 private:
  std::string format_csv(const workloads::Column& values) const {
    using workloads::format_element;
    const GraphWorkload& workload = *chosen_.front();
    if (workload.value_name.empty()) return fmt::format("{}\n{}\n", workload.name, format_element(values, 0));
    const workloads::Column& ids = inputs_.at(whole_size_).ids;
    std::string text = fmt::format("id,{}\n", workload.value_name);
    for (std::size_t vertex = 0; vertex < workloads::size_of(ids); ++vertex) {
      text += fmt::format("{},{}\n", format_element(ids, vertex), format_element(values, vertex));
    }
    return text;
  }

  std::vector<const GraphWorkload*> chosen_;
  Direction direction_;
  bool is_generated_;
  std::int64_t whole_size_ = 0;
  std::map<std::int64_t, GraphInput> inputs_;  ///< By size, so that the algorithms share them.
};

}  // namespace

std::unique_ptr<Suite> open_graph_suite(const CompareOptions& options) {
  return std::make_unique<GraphSuite>(options);
}

}  // namespace cli
