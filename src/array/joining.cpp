// New arrays from pieces of others. Each piece's expression fuses into the kernel that places it.
#include <fmt/ranges.h>

#include <algorithm>

#include "array/state.hpp"

namespace streamfuse {

using namespace detail;

namespace {

Array flattened(const Array& x) { return x.ndim() == 1 ? x : x.reshape({-1}); }

DType common_dtype(const std::vector<Array>& arrays, std::string_view operation) {
  if (arrays.empty()) fail(ErrorKind::value, "{}: it needs at least one array", operation);
  const auto is_like_first = [&](const Array& array) { return array.dtype() == arrays.front().dtype(); };
  return std::ranges::all_of(arrays, is_like_first) ? arrays.front().dtype() : promote(arrays, operation);
}

/// A copy of `x` in which each axis is stretched by `before` whole repetitions and `after` of each element.
Array repeat_evenly(const Array& x, const Shape& before, const Shape& after) {
  const Layout& layout = layout_of(x);
  Layout stretched{{}, {}, layout.offset};
  Shape shape;
  for (int axis = 0; axis < layout.rank(); ++axis) {
    const Extents extents{before[axis], layout.shape[axis], after[axis]};
    shape.push_back(element_count(extents));
    for (std::size_t part = 0; part < extents.size(); ++part) {
      if (extents[part] != 1) stretched.add_axis(extents[part], part == 1 ? layout.strides[axis] : 0);
    }
  }
  return reshape(with_layout(x, stretched), shape, true);
}

/// For each place from `first` on, which lie outside an axis, the index whose element goes there.
Array padding_source(std::int64_t first, std::int64_t count, std::int64_t extent, std::string_view mode,
                     Device device) {
  const Array place = positions(Extents{count}, device) + first;
  if (mode == "edge" || extent == 1) return clip(place, 0, extent - 1);
  if (mode == "wrap") return place % extent;
  const std::int64_t period = mode == "reflect" ? 2 * (extent - 1) : 2 * extent;
  const Array phase = place % period;
  return where(phase < extent, phase, (mode == "reflect" ? period : period - 1) - phase);
}

}  // namespace

Array copy(const Array& x) {
  const GraphLock lock;
  if (const auto& selection = x.state()->selection) return array_of(*selection, x.dtype());
  const View view = view_of(x);
  const bool can_share =
      view.layout.is_all_of(view.value->size) && view.value->dtype == x.dtype() && !view.value->is_pinned;
  return can_share ? array_of(view, x.dtype()) : copy_on(x, x.device());
}

Array concat(const std::vector<Array>& arrays, OptionalAxis axis) {
  const DType dtype = common_dtype(arrays, "concat");
  std::vector<Array> pieces = arrays;
  if (!axis) std::ranges::transform(arrays, pieces.begin(), flattened);
  const int joined = normalize_axis(axis.value_or(0), pieces.front().ndim(), "concat");
  Shape shape = pieces.front().shape();
  std::int64_t length = 0;
  for (const Array& piece : pieces) {
    if (piece.ndim() == std::ssize(shape)) shape[joined] = piece.shape()[joined];
    if (piece.shape() != shape) {
      fail(ErrorKind::value, "concat: the shapes {} and {} must agree except on axis {}",
           format_shape(pieces.front().shape()), format_shape(piece.shape()), joined);
    }
    length = std::min(length + shape[joined], size_limit);
  }
  shape[joined] = length;
  const Array result = allocate(dtype, shape, common_device(pieces, "concat"));
  std::int64_t start = 0;
  for (const Array& piece : pieces) {
    const std::int64_t end = start + piece.shape()[joined];
    along(result, joined, slice(std::exchange(start, end), end)) = piece;
  }
  return result;
}

Array stack(const std::vector<Array>& arrays, int axis) {
  std::vector<Array> pieces;
  for (const Array& array : arrays) {
    if (array.shape() != arrays.front().shape()) {
      fail(ErrorKind::value, "stack: the shapes {} and {} must be the same",
           format_shape(arrays.front().shape()), format_shape(array.shape()));
    }
    pieces.push_back(expand_dims(array, axis));
  }
  return concat(pieces, axis);
}

Array tile(const Array& x, const Shape& repetitions) {
  const std::size_t rank = std::max<std::size_t>(repetitions.size(), x.ndim());
  const auto padded = [&](Shape shape) {
    shape.insert(shape.begin(), rank - shape.size(), 1);
    return shape;
  };
  return repeat_evenly(x.reshape(padded(x.shape())), padded(repetitions), padded({}));
}

Array repeat(const Array& x, const Array& repeats, OptionalAxis axis) {
  if (!is_integer(number_type(repeats, "repeat"))) {
    fail(ErrorKind::type, "repeat: the counts must be integers, not {}", repeats.dtype().name());
  }
  const Array source = axis ? x : flattened(x);
  const int repeated = normalize_axis(axis.value_or(0), source.ndim(), "repeat");
  if (repeats.size() == 1) {
    Shape each(source.ndim(), 1);
    each[repeated] = repeats.item<std::int64_t>();
    if (each[repeated] < 0) {
      fail(ErrorKind::value, "repeat: a count cannot be negative, but it is {}", each[repeated]);
    }
    return repeat_evenly(source, Shape(source.ndim(), 1), each);
  }
  const Device device = common_device(std::array{source, repeats}, "repeat");
  const Shape along_axis{source.shape()[repeated]};
  const View counts = lasting_view_of(broadcast_to(repeats, along_axis));
  if (source.ndim() == 1) {
    return array_of(Selection{view_of(copy_on(source, device)), counts}, source.dtype());
  }
  return take(source, array_of(Selection{view_of(positions(along_axis, device)), counts}, int64), repeated);
}

Array roll(const Array& x, const Shape& shifts, const Axes& axes) {
  if (!axes.list) return roll(flattened(x), shifts, 0).reshape(x.shape());
  if (shifts.size() != 1 && shifts.size() != axes.list->size()) {
    fail(ErrorKind::value, "roll: {} shifts do not suit {} axes", shifts.size(), axes.list->size());
  }
  Array rolled = copy(x);
  for (std::size_t index = 0; index < axes.list->size(); ++index) {
    const int axis = normalize_axis((*axes.list)[index], x.ndim(), "roll");
    const std::int64_t cut = -(shifts[index % shifts.size()] % std::max<std::int64_t>(x.shape()[axis], 1));
    if (cut != 0) {
      rolled = concat({along(rolled, axis, slice(cut, _)), along(rolled, axis, slice(_, cut))}, axis);
    }
  }
  return rolled;
}

Array pad(const Array& x, const std::vector<Padding>& widths, std::string_view mode, const Array& value) {
  constexpr std::array<std::string_view, 5> modes{"constant", "edge", "wrap", "reflect", "symmetric"};
  if (std::ranges::count(modes, mode) == 0) {
    fail(ErrorKind::value, "pad: there is no mode '{}'; choose from {}", mode, fmt::join(modes, ", "));
  }
  if (widths.size() != 1 && std::ssize(widths) != x.ndim()) {
    fail(ErrorKind::value, "pad: {} widths do not suit {} axes", widths.size(), x.ndim());
  }
  const Shape inner = x.shape();
  Shape shape = inner;
  std::vector<Index> middle;
  for (int axis = 0; axis < x.ndim(); ++axis) {
    const auto [before, after] = widths[axis % widths.size()];
    if (std::min(before, after) < 0 || std::max(before, after) >= size_limit / 4) {
      fail(ErrorKind::value, "pad: the widths {} and {} are out of range", before, after);
    }
    if (inner[axis] == 0 && before + after > 0 && mode != "constant") {
      fail(ErrorKind::value, "pad: an empty axis can be padded only with a constant");
    }
    shape[axis] += before + after;
    middle.emplace_back(slice(before, before + inner[axis]));
  }
  const Array result = allocate(x.dtype(), shape, x.device());
  result.index(middle) = x;
  // Each axis in turn widens the part that is filled.
  for (int axis = 0; axis < x.ndim(); ++axis) {
    const auto [before, after] = widths[axis % widths.size()];
    const Array filled = result.index(middle);
    middle[axis] = _;
    for (const auto& [first, count] : {std::pair(-before, before), std::pair(inner[axis], after)}) {
      if (count == 0) continue;
      along(result.index(middle), axis, slice(before + first, before + first + count)) =
          mode == "constant"
              ? value
              : take(filled, padding_source(first, count, inner[axis], mode, x.device()), axis);
    }
  }
  return result;
}

}  // namespace streamfuse
