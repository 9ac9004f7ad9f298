#pragma once

#include <concepts>
#include <optional>
#include <vector>

namespace streamfuse {

/// One axis, several in braces, or `{}` for all. A negative one counts from the end.
struct Axes {
  Axes() = default;
  Axes(std::integral auto axis) : list(std::in_place, 1, static_cast<int>(axis)) {}
  Axes(std::initializer_list<int> axes) : list(axes) {}
  Axes(std::vector<int> axes) : list(std::move(axes)) {}

  std::optional<std::vector<int>> list;
};

/// One axis, or `{}` for the array flattened.
using OptionalAxis = std::optional<int>;

}  // namespace streamfuse
