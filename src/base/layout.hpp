#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/list.hpp"

namespace streamfuse {

using Extents = List<std::int64_t, 4>;

inline constexpr std::size_t rank_limit = 32;

/// Where each element of a view is, among elements that are numbered in row-major order.
struct Layout {
  Extents shape;
  Extents strides;
  std::int64_t offset = 0;

  /// Throws if the shape is past a limit.
  static Layout contiguous(std::span<const std::int64_t> shape);

  int rank() const { return static_cast<int>(shape.size()); }
  std::int64_t size() const;
  void add_axis(std::int64_t extent, std::int64_t stride);
  /// Whether it has just the elements from 0 to `count`, in order.
  bool is_all_of(std::int64_t count) const;
  /// Whether two of its places may be one element, as in a broadcast or in sliding windows.
  bool repeats_elements() const;

  /// The same elements in the same order, on as few axes as can be.
  Layout collapsed() const;
  /// Nothing if the elements would have to move. The sizes are equal.
  std::optional<Layout> reshaped(std::span<const std::int64_t> to) const;
  /// Throws, naming the operation, if the shapes do not allow it.
  Layout broadcast(std::span<const std::int64_t> to, std::string_view operation) const;
  /// Axis i of the result is axis order[i] of this.
  Layout permuted(std::span<const int> order) const;

  bool operator==(const Layout&) const = default;
};

/// The shape that both broadcast to. Throws if there is none.
Extents broadcast_extents(std::span<const std::int64_t> a, std::span<const std::int64_t> b,
                          std::string_view operation);

/// As Python writes a tuple.
std::string format_shape(std::span<const std::int64_t> shape);

/// A negative axis counts from the end. Throws if there is no such axis.
int normalize_axis(std::int64_t axis, int rank, std::string_view operation);

}  // namespace streamfuse
