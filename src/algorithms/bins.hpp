// Folding elements into bins. `bin` has one dimension, and integers from 0 to the number of bins, which
// itself stands for an element to drop.
#pragma once

#include "algorithms/elements.hpp"

namespace streamfuse::detail {

Array count_bins(const Array& bin, std::int64_t bins);
/// The sum of each bin's values, in this type.
Array sum_bins(const Array& bin, std::int64_t bins, const Array& values, Type type);

}  // namespace streamfuse::detail
