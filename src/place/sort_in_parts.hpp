// A sort that is split over devices, or is larger than one.
#pragma once

#include <span>

#include "place/share.hpp"

namespace streamfuse::place {

/// Every handle is host memory. The devices sort their shares at the same time, in parts that fit them, and
/// the host merges the runs of any segment that was cut.
void sort_in_parts(const runtime::KeySort& sort, std::span<const Share> shares);

/// An upper bound on what a GPU needs at once to sort this whole: its inputs, outputs and scratch. It looks
/// only at the sizes, and at which handles are null.
std::size_t sort_footprint(const runtime::KeySort& sort);

}  // namespace streamfuse::place
