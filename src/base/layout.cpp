#include "base/layout.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/fail.hpp"
#include "base/numbers.hpp"

namespace streamfuse {

Layout Layout::contiguous(std::span<const std::int64_t> shape) {
  Layout layout;
  std::int64_t stride = element_count(shape);
  for (const std::int64_t extent : shape) {
    layout.add_axis(extent, stride /= std::max<std::int64_t>(extent, 1));
  }
  return layout;
}

std::int64_t Layout::size() const { return element_count(shape); }

void Layout::add_axis(std::int64_t extent, std::int64_t stride) {
  if (shape.size() == rank_limit) {
    fail(ErrorKind::value, "an array may have {} dimensions at most", rank_limit);
  }
  shape.push_back(extent);
  strides.push_back(stride);
}

bool Layout::is_all_of(std::int64_t count) const {
  std::int64_t stride = 1;
  for (int axis = rank() - 1; axis >= 0 && count > 0; --axis) {
    if (shape[axis] != 1 && strides[axis] != stride) return false;
    stride *= shape[axis];
  }
  return count == 0 ? size() == 0 : offset == 0 && stride == count;
}

bool Layout::repeats_elements() const {
  if (size() == 0) return false;
  for (int axis = 0; axis < rank(); ++axis) {
    if (shape[axis] < 2) continue;
    std::int64_t reach = 0;
    for (int other = 0; other < rank(); ++other) {
      const std::int64_t step = std::abs(strides[other]);
      if (other != axis && step <= std::abs(strides[axis])) reach += step * (shape[other] - 1);
    }
    if (std::abs(strides[axis]) <= reach) return true;
  }
  return false;
}

Layout Layout::collapsed() const {
  Layout result{{}, {}, offset};
  for (int axis = 0; axis < rank(); ++axis) {
    if (shape[axis] == 1) continue;
    if (result.rank() > 0 && result.strides.back() == strides[axis] * shape[axis]) {
      result.shape.back() *= shape[axis];
      result.strides.back() = strides[axis];
    } else {
      result.add_axis(shape[axis], strides[axis]);
    }
  }
  return result;
}

std::optional<Layout> Layout::reshaped(std::span<const std::int64_t> to) const {
  Layout result = contiguous(to);
  if (size() == 0) return result;
  result.offset = offset;
  const Layout runs = collapsed();
  int run = -1;
  std::int64_t left = 1;
  for (int axis = 0; axis < result.rank(); ++axis) {
    if (to[axis] == 1) continue;
    if (left == 1) left = runs.shape[++run];
    if (left % to[axis] != 0) return std::nullopt;
    left /= to[axis];
    result.strides[axis] = runs.strides[run] * left;
  }
  return result;
}

Layout Layout::broadcast(std::span<const std::int64_t> to, std::string_view operation) const {
  Layout result = contiguous(to);
  result.offset = offset;
  const int added = result.rank() - rank();
  const auto refuse = [&] {
    fail(ErrorKind::value, "{}: the shape {} does not broadcast to {}", operation, format_shape(shape),
         format_shape(to));
  };
  if (added < 0) refuse();
  for (int axis = 0; axis < result.rank(); ++axis) {
    const bool is_stretched = axis < added || shape[axis - added] == 1;
    if (!is_stretched && shape[axis - added] != to[axis]) refuse();
    result.strides[axis] = is_stretched ? 0 : strides[axis - added];
  }
  return result;
}

Layout Layout::permuted(std::span<const int> order) const {
  Layout result{{}, {}, offset};
  for (const int axis : order) result.add_axis(shape[axis], strides[axis]);
  return result;
}

Extents broadcast_extents(std::span<const std::int64_t> a, std::span<const std::int64_t> b,
                          std::string_view operation) {
  Extents result(a.size() >= b.size() ? a : b);
  const auto shorter = a.size() >= b.size() ? b : a;
  std::int64_t* extent = result.data() + result.size() - shorter.size();
  for (const std::int64_t other : shorter) {
    if (*extent == 1) *extent = other;
    if (other != *extent++ && other != 1) {
      fail(ErrorKind::value,
           "{}: the shapes {} and {} do not broadcast: from the last axis back, extents must be equal or 1",
           operation, format_shape(a), format_shape(b));
    }
  }
  return result;
}

std::string format_shape(std::span<const std::int64_t> shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

int normalize_axis(std::int64_t axis, int rank, std::string_view operation) {
  if (axis < -rank || axis >= rank) {
    fail(ErrorKind::index, "{}: there is no axis {} in {} dimensions", operation, axis, rank);
  }
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

}  // namespace streamfuse
