#pragma once

#include <optional>
#include <streamfuse/detail/pipeline.hpp>

#include "plan/stage.hpp"

namespace streamfuse::detail {

/// A link in a stream's recipe. Links never change, so streams share their beginnings.
struct Node {
  Node() = default;
  ~Node();
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;

  mutable Pipeline input;  ///< Null in the first link, which has the sources.
  List<Source, 3> sources;

  std::optional<plan::Stage> stage;

  /// The latest choices so far, by `on` and by a scope.
  std::optional<Device> chosen_device;
  std::optional<Device> scoped_device;
  bool stays_on_host = false;
};

}  // namespace streamfuse::detail
