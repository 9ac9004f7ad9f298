#pragma once

#include "graph/placed.hpp"

namespace streamfuse::graph {

/// For each vertex, the sum over its edges of the weight, if any, times the neighbour's element, in the type
/// of `x`.
Array sum_neighbours(const Placed& placed, const Adjacency& edges, const Array& x);

}  // namespace streamfuse::graph
