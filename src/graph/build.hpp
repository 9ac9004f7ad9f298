#pragma once

#include <streamfuse/graph.hpp>

namespace streamfuse::graph {

/// Each edge's source, as an int32 position.
Array sources_of(const Adjacency& edges);

/// From the int32 positions of the edges' ends, which are below `size`.
Adjacency compress(const Array& sources, const Array& targets, const std::optional<Array>& weights,
                   std::int64_t size, Direction direction);

}  // namespace streamfuse::graph
