// Operations that only change how elements are laid out.
#include <algorithm>
#include <numeric>

#include "array/state.hpp"
#include "ir/words.hpp"

namespace streamfuse {

using namespace detail;

namespace {

/// In the order given.
List<int> listed_axes(const Axes& axes, int rank, std::string_view operation) {
  List<int> listed(axes.list ? 0 : rank);
  std::iota(listed.begin(), listed.end(), 0);
  for (const int axis : axes.list.value_or(std::vector<int>())) {
    const int normal = normalize_axis(axis, rank, operation);
    if (std::ranges::count(listed, normal) > 0) {
      fail(ErrorKind::value, "{}: axis {} is given twice", operation, normal);
    }
    listed.push_back(normal);
  }
  return listed;
}

Extents fill_in_extent(std::span<const std::int64_t> shape, std::int64_t size) {
  Extents filled = shape;
  const auto open = std::ranges::find(filled, -1);
  if (open != filled.end()) {
    *open = 1;
    const std::int64_t rest = element_count(filled);
    *open = rest == 0 ? -1 : size / rest;
  }
  if ((open != filled.end() && *open < 0) || element_count(filled) != size) {
    fail(ErrorKind::value, "reshape: {} elements do not make the shape {}", size, format_shape(shape));
  }
  return filled;
}

Indexed with_leaves(const Array& array, DType dtype, std::uint32_t skipped) {
  ArrayState state = settled(array);
  state.number.reset();
  state.window.first_leaf += skipped;
  state.window.leaf_count = ir::leaf_types(dtype).size();
  state.dtype = std::move(dtype);
  return {Array(share<ArrayState>(std::move(state))), nullptr};
}

}  // namespace

List<int> detail::normalize_axes(const Axes& axes, int rank, std::string_view operation) {
  List<int> listed = listed_axes(axes, rank, operation);
  std::ranges::sort(listed);
  return listed;
}

Shape broadcast_shapes(const std::vector<Shape>& shapes) {
  Extents common;
  for (const Shape& shape : shapes) common = broadcast_extents(common, shape, "broadcast_shapes");
  return {common.begin(), common.end()};
}

Array broadcast_to(const Array& x, const Shape& shape) {
  return with_layout(x, layout_of(x).broadcast(shape, "broadcast_to"));
}

std::vector<Array> broadcast_arrays(const std::vector<Array>& arrays) {
  Shape common;
  for (const Array& array : arrays) common = broadcast_shapes({common, array.shape()});
  std::vector<Array> views = arrays;
  for (Array& view : views) view = broadcast_to(view, common);
  return views;
}

Array expand_dims(const Array& x, const Axes& axes) {
  const Layout& layout = layout_of(x);
  const int rank = layout.rank() + static_cast<int>(axes.list ? axes.list->size() : 0);
  const List<int> added = axes.list ? normalize_axes(axes, rank, "expand_dims") : List<int>();
  Layout result{{}, {}, layout.offset};
  for (int old = 0; result.rank() < rank;) {
    const bool is_new = std::ranges::count(added, result.rank()) > 0;
    result.add_axis(is_new ? 1 : layout.shape[old], is_new ? 0 : layout.strides[old]);
    old += is_new ? 0 : 1;
  }
  return with_layout(x, result);
}

Array squeeze(const Array& x, const Axes& axes) {
  const Layout& layout = layout_of(x);
  const List<int> named = normalize_axes(axes, layout.rank(), "squeeze");
  List<int> kept;
  for (int axis = 0; axis < layout.rank(); ++axis) {
    const bool is_named = std::ranges::count(named, axis) > 0;
    if (is_named && axes.list && layout.shape[axis] != 1) {
      fail(ErrorKind::value, "squeeze: axis {} has extent {}, not 1", axis, layout.shape[axis]);
    }
    if (!is_named || layout.shape[axis] != 1) kept.push_back(axis);
  }
  return with_layout(x, layout.permuted(kept));
}

Array flip(const Array& x, const Axes& axes) {
  std::vector<Index> indices(x.ndim(), _);
  for (const int axis : normalize_axes(axes, x.ndim(), "flip")) indices[axis] = slice(_, _, -1);
  return x.index(indices);
}

Array permute_dims(const Array& x, const Axes& order) {
  List<int> axes = listed_axes(order, x.ndim(), "permute_dims");
  if (std::ssize(axes) != x.ndim()) {
    fail(ErrorKind::value, "permute_dims: the order must have all {} axes, but has {}", x.ndim(),
         axes.size());
  }
  if (!order.list) std::ranges::reverse(axes);
  return with_layout(x, layout_of(x).permuted(axes));
}

Array moveaxis(const Array& x, const Axes& source, const Axes& destination) {
  const List<int> from = listed_axes(source, x.ndim(), "moveaxis");
  const List<int> to = listed_axes(destination, x.ndim(), "moveaxis");
  if (from.size() != to.size()) {
    fail(ErrorKind::value, "moveaxis: {} axes cannot go to {} places", from.size(), to.size());
  }
  List<int> order(x.ndim(), -1);
  for (std::size_t moved = 0; moved < from.size(); ++moved) order[to[moved]] = from[moved];
  for (int axis = 0; axis < x.ndim(); ++axis) {
    if (std::ranges::count(from, axis) == 0) *std::ranges::find(order, -1) = axis;
  }
  return with_layout(x, layout_of(x).permuted(order));
}

Array matrix_transpose(const Array& x) {
  if (x.ndim() < 2) {
    fail(ErrorKind::value, "matrix_transpose: it takes two dimensions or more, not {}", x.ndim());
  }
  return moveaxis(x, -1, -2);
}

std::vector<Array> unstack(const Array& x, int axis) {
  axis = normalize_axis(axis, x.ndim(), "unstack");
  std::vector<Array> parts;
  parts.reserve(layout_of(x).shape[axis]);
  for (std::int64_t index = 0; index < layout_of(x).shape[axis]; ++index) {
    parts.push_back(along(x, axis, index));
  }
  return parts;
}

Array reshape(const Array& x, const Shape& shape, std::optional<bool> copy) {
  const Extents filled = fill_in_extent(shape, x.size());
  if (const auto layout = layout_of(x).reshaped(filled); layout && copy != true) {
    return with_layout(x, *layout);
  }
  if (copy == false) {
    fail(ErrorKind::value, "reshape: this view cannot have the shape {} without a copy",
         format_shape(filled));
  }
  return with_layout(streamfuse::copy(x), Layout::contiguous(filled));
}

Indexed Array::field(std::string_view name) const {
  std::vector<Field> members;
  std::uint32_t skipped = 0;
  for (const Field& each : dtype().fields()) {
    const std::string_view rest = std::string_view(each.name).substr(std::min(name.size(), each.name.size()));
    if (each.name == name && dtype().is_record()) return with_leaves(*this, each.type, skipped);
    if (each.name.starts_with(name) && (rest.starts_with('.') || rest.starts_with('['))) {
      members.push_back({std::string(rest.substr(rest.starts_with('.') ? 1 : 0)), each.type, each.offset});
    } else if (!members.empty()) {
      break;
    } else {
      skipped += is_complex(each.type) ? 2 : 1;
    }
  }
  if (members.empty()) fail(ErrorKind::index, "there is no field '{}' in {}", name, dtype().name());
  const std::size_t start = std::ranges::min(members, {}, &Field::offset).offset;
  std::size_t end = 0;
  for (Field& member : members) end = std::max(end, (member.offset -= start) + size_of(member.type));
  return with_leaves(*this, DType(std::move(members), end), skipped);
}

Indexed real(const Array& x) { return with_leaves(x, real_type(number_type(x, "real")), 0); }

Indexed imag(const Array& x) {
  const Type type = number_type(x, "imag");
  return is_complex(type)
             ? with_leaves(x, real_type(type), 1)
             : Indexed(broadcast_to(constant(type, std::array<Bits, 1>{}, {}, x.device()), x.shape()),
                       nullptr);
}

}  // namespace streamfuse
