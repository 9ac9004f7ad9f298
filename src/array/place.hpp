// Where a write goes.
#pragma once

#include "array/state.hpp"

namespace streamfuse::detail {

/// Elements that are picked by arrays. `base` is a view, and just one of the other two is set.
struct Place {
  Array base;
  /// How far each element lies from the base's, which has the same shape. They have been checked.
  std::optional<Array> offsets{};
  /// Of the base's shape.
  std::optional<View> mask{};
  bool is_read_only = false;
};

/// The place of a mask's elements, by their indices.
Place by_offsets(const Place& masked);

}  // namespace streamfuse::detail
