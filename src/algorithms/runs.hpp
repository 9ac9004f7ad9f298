// Runs of equal neighbours, in one dimension.
#pragma once

#include "algorithms/elements.hpp"
#include "algorithms/order.hpp"

namespace streamfuse::detail {

/// Whether each element is the first of its run. It is pending.
Array run_starts(const Array& x, Nans nans);
/// Where each run starts, and then the length.
Array run_edges(const Array& x, Nans nans);
/// The element at the start of each segment, none of which is empty. It is pending.
Array firsts(const Array& x, const Array& offsets);

}  // namespace streamfuse::detail
