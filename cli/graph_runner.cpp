#include "graph_runner.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numeric>
#include <stdexcept>

namespace cli {

using workloads::Column;

namespace {

Job job_for(const workloads::GraphWorkload& workload, const GraphInput& input) {
  const sf::graph::Adjacency edges = input.graph.outgoing();
  const double rows = bytes_of(edges.offsets) + bytes_of(edges.neighbours);
  const double weights = edges.weights ? bytes_of(*edges.weights) : 0;
  return {.algorithm = workload.name,
          .size = input.edges.sources.size(),
          .unit = "edges",
          // The incoming edges are rows of their own, unless they are the same.
          .input_bytes = bytes_of(input.ids) + (input.graph.is_symmetric() ? rows : 2 * rows) + weights,
          .largest_input_bytes = std::max({bytes_of(input.ids), bytes_of(edges.neighbours), weights}),
          .gives_one_number = workload.value_name.empty()};
}

}  // namespace

GraphInput::GraphInput(sf::graph::Edges listed, sf::graph::Direction way,
                       std::optional<std::int64_t> wanted_source)
    : edges(std::move(listed)),
      direction(way),
      graph(build()),
      serial(graph),
      ids(workloads::to_column(graph.ids())) {
  if (!wanted_source && graph.vertex_count() == 0) return;
  source_position = static_cast<std::int32_t>(
      wanted_source ? graph.position_of(*wanted_source)
                    : sf::find(graph.outgoing().offsets[sf::slice(1, sf::_)] > 0).value_or(0));
  source = graph.ids()[source_position].item<std::int64_t>();
}

sf::graph::Graph GraphInput::build() const {
  const sf::DeviceScope scope(sf::Device("cpu"));
  return sf::graph::Graph(edges, direction).to(sf::Device());
}

GraphRunner::GraphRunner(const workloads::GraphWorkload& workload, GraphInput& input)
    : Runner(job_for(workload, input)), workload_(workload), input_(input) {
  if (workload.takes_a_source && input.graph.vertex_count() == 0) {
    throw std::runtime_error(fmt::format("{} starts from a vertex, but the graph has none", workload.name));
  }
}

void GraphRunner::run_serially(Column& result) const {
  result = workload_.run_serially(input_.serial, input_.ids, input_.source_position);
}

std::string GraphRunner::find_problem(const Column& result, const Column& expected) const {
  const double tolerance = workload_.total_tolerance;
  std::string problem = find_difference(result, expected, tolerance);
  if (!problem.empty() || tolerance == 0) return problem;
  // In a large graph, every rank by itself is below the tolerance.
  const auto& values = std::get<std::vector<float>>(result);
  const double total =
      std::transform_reduce(values.begin(), values.end(), std::get<std::vector<float>>(expected).begin(), 0.0,
                            std::plus(), [](double a, double b) { return std::abs(a - b); });
  return total <= tolerance
             ? ""
             : fmt::format("its elements differ from the serial loop's by {:.3g} in all", total);
}

std::string GraphRunner::describe(const Column& result) const {
  const std::string answer = workload_.describe(result, input_.ids);
  return workload_.takes_a_source ? fmt::format("from {}: {}", input_.source, answer) : answer;
}

std::function<sf::Array()> GraphRunner::upload(sf::Device device) const {
  return [this, resident = input_.graph.to(device)] { return workload_.run(resident, input_.source); };
}

}  // namespace cli
