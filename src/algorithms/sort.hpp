// The one sort by keys that the other algorithms call.
#pragma once

#include "algorithms/elements.hpp"

namespace streamfuse::detail {

/// Along the last axis, or within each segment of one dimension.
struct Sorting {
  Order order = ascending;
  bool wants_keys = true;
  /// As the payload. They count from the start of a row, or of all the segments.
  bool wants_positions = false;
  const Array* payload = nullptr;  ///< Of the keys' shape.
  const Segments* segments = nullptr;
  /// The places of each row that will be read.
  std::int64_t first_wanted = 0;
  std::int64_t end_wanted = size_limit;
};

/// A member that was not asked for is the keys as they were.
Keyed sort_keys(const Array& keys, const Sorting& how);

/// With the axis last. With none, flattened.
Array axis_last(const Array& x, OptionalAxis axis, std::string_view name);
/// The reverse, for a result.
Array axis_back(const Array& x, OptionalAxis axis);

}  // namespace streamfuse::detail
