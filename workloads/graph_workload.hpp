// The graph algorithms that `streamfuse compare` runs, each beside the serial one that checks it.
#pragma once

#include <string>

#include "serial_graph.hpp"

namespace workloads {

struct GraphWorkload {
  std::string_view name;
  std::string_view summary;
  /// What each vertex gets. It is empty where the result is one number.
  std::string_view value_name{};
  /// Runs where the graph is. The source is an id.
  sf::Array (*run)(const sf::graph::Graph& graph, std::int64_t source);
  /// The source is a position in `ids`.
  Column (*run_serially)(const SerialGraph& graph, const Column& ids, std::int32_t source);
  /// The answer in a line.
  std::string (*describe)(const Column& result, const Column& ids);
  /// How far the float results together may lie from the serial ones. With 0, they are the same.
  double total_tolerance = 0;
  bool takes_a_source = false;
};

std::span<const GraphWorkload> all_on_graphs();

}  // namespace workloads
