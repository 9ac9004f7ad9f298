#pragma once

#include "graph_workload.hpp"
#include "runner.hpp"

namespace cli {

/// A graph in host memory, for each algorithm in turn.
struct GraphInput {
  /// Throws if the source is not a vertex. By default it is the smallest id that has an edge out.
  GraphInput(sf::graph::Edges listed, sf::graph::Direction way, std::optional<std::int64_t> wanted_source);

  sf::graph::Graph build() const;

  sf::graph::Edges edges;
  sf::graph::Direction direction;
  sf::graph::Graph graph;
  workloads::SerialGraph serial;
  workloads::Column ids;
  std::int64_t source = 0;
  std::int32_t source_position = 0;
};

class GraphRunner : public Runner {
 public:
  /// The input must outlive it.
  GraphRunner(const workloads::GraphWorkload& workload, GraphInput& input);

  void run_serially(workloads::Column& result) const override;
  std::string find_problem(const workloads::Column& result, const workloads::Column& expected) const override;
  std::string describe(const workloads::Column& result) const override;

 private:
  std::function<sf::Array()> upload(sf::Device device) const override;
  void renew_input() override { input_.graph = input_.build(); }

  const workloads::GraphWorkload& workload_;
  GraphInput& input_;
};

}  // namespace cli
