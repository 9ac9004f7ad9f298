// Indexing as in NumPy. Arrays of indices are checked at once, so that what reads through them cannot fail.
#include <algorithm>

#include "array/evaluate.hpp"
#include "array/place.hpp"

namespace streamfuse {

using namespace detail;
using Kind = Index::Kind;

namespace {

[[noreturn]] void fail_out_of_range(std::int64_t index, std::int64_t extent, int axis) {
  fail(ErrorKind::index, "index {} is out of range for length {}, on axis {}", index, extent, axis);
}

bool is_mask(const Index& index) { return index.kind == Kind::array && index.array->dtype == boolean; }

int axes_taken(const Index& index) {
  if (index.kind == Kind::new_axis || index.kind == Kind::ellipsis) return 0;
  return is_mask(index) ? Array(index.array).ndim() : 1;
}

void add_slice(Layout& result, const Slice& range, std::int64_t extent, std::int64_t stride) {
  if (range.step == 0) fail(ErrorKind::value, "a slice's step cannot be 0");
  const std::int64_t step =
      std::clamp(range.step, -std::max<std::int64_t>(extent, 1), std::max<std::int64_t>(extent, 1));
  const std::int64_t least = step > 0 ? 0 : -1;
  const std::int64_t most = least + extent;
  const auto resolve = [&](const SliceEnd& end, std::int64_t open) {
    return end.position ? std::clamp(*end.position < 0 ? *end.position + extent : *end.position, least, most)
                        : open;
  };
  const std::int64_t start = resolve(range.start, step > 0 ? least : most);
  const std::int64_t stop = resolve(range.stop, step > 0 ? most : least);
  const std::int64_t count =
      divide_up(std::max<std::int64_t>(step > 0 ? stop - start : start - stop, 0), std::abs(step));
  if (count > 0) result.offset += start * stride;
  result.add_axis(count, stride * step);
}

/// Walks the indices along the array's axes.
class Indexer {
 public:
  Indexer(const Array& array, std::span<const Index> indices)
      : array_(array), source_(layout_of(array)), result_{{}, {}, source_.offset} {
    int taken = 0;
    for (const Index& index : indices) taken += axes_taken(index);
    if (taken > source_.rank()) {
      fail(ErrorKind::index, "{} indices are too many for the shape {}", taken, format_shape(source_.shape));
    }
    if (std::ranges::count(indices, Kind::ellipsis, &Index::kind) > 1) {
      fail(ErrorKind::index, "an index may have only one ellipsis");
    }

    const auto is_picker = [](const Index& index) {
      return index.kind == Kind::array || index.kind == Kind::integer;
    };
    for (const Index& index : indices) {
      // The arrays' axes go where the first one stands, or to the front if they stand apart.
      if (is_picker(index) && (&index == indices.data() || !is_picker(*(&index - 1)))) {
        picked_axis_ = picked_axis_ ? 0 : result_.rank();
      }
      add(index, source_.rank() - taken);
    }
    keep_axes(source_.rank() - axis_);
  }

  /// The offsets are missing for a plain view.
  Place place() const {
    if (!offsets_) return {with_layout(array_, result_)};
    const Layout& picked = layout_of(*offsets_);
    Layout base{{}, {}, result_.offset};
    for (int axis = 0; axis <= result_.rank(); ++axis) {
      for (int own = 0; own < picked.rank() && axis == picked_axis_; ++own) {
        base.add_axis(picked.shape[own], 0);
      }
      if (axis < result_.rank()) base.add_axis(result_.shape[axis], result_.strides[axis]);
    }
    Layout moved = picked;
    for (int axis = picked_axis_.value_or(0); axis < result_.rank(); ++axis) moved.add_axis(1, 0);
    return {with_layout(array_, base), with_layout(*offsets_, moved.broadcast(base.shape, "indexing"))};
  }

 private:
  void keep_axes(int count) {
    for (; count > 0; --count, ++axis_) result_.add_axis(source_.shape[axis_], source_.strides[axis_]);
  }

  void add_offsets(const Array& offsets) { offsets_ = offsets_ ? *offsets_ + offsets : offsets; }

  void pick(const Array& indices) {
    const std::int64_t stride = source_.strides[axis_++];
    add_offsets(stride == 1 ? indices : indices * stride);
  }

  void add_mask(const Array& mask) {
    const Shape shape = mask.shape();
    if (!std::ranges::equal(
            shape, source_.shape.view().subspan(axis_, shape.size()),
            [](std::int64_t own, std::int64_t extent) { return own == extent || own == 0; })) {
      fail(ErrorKind::index, "a mask of the shape {} does not match the shape {}, from axis {}",
           format_shape(shape), format_shape(source_.shape), axis_);
    }
    if (shape.empty()) {
      add_offsets(zeros({static_cast<int>(mask.item<bool>())}, int64).to(array_.device()));
      return;
    }
    for (const Array& indices : nonzero(mask)) pick(indices);
  }

  void add(const Index& index, int untaken) {
    if (index.kind == Kind::new_axis) {
      result_.add_axis(1, 0);
    } else if (index.kind == Kind::ellipsis) {
      keep_axes(untaken);
    } else if (is_mask(index)) {
      add_mask(Array(index.array));
    } else if (index.kind == Kind::array) {
      pick(checked_indices(Array(index.array), source_.shape[axis_], axis_));
    } else if (index.kind == Kind::slice) {
      add_slice(result_, index.range, source_.shape[axis_], source_.strides[axis_]);
      ++axis_;
    } else {
      const std::int64_t extent = source_.shape[axis_];
      if (index.position < -extent || index.position >= extent) {
        fail_out_of_range(index.position, extent, axis_);
      }
      result_.offset +=
          (index.position < 0 ? index.position + extent : index.position) * source_.strides[axis_++];
    }
  }

  const Array& array_;
  const Layout& source_;
  Layout result_;  ///< Without the arrays' axes.
  int axis_ = 0;
  std::optional<int> picked_axis_;
  std::optional<Array> offsets_;
};

}  // namespace

Array detail::checked_indices(const Array& indices, std::int64_t extent, int axis) {
  if (!is_integer(number_type(indices, "indexing"))) {
    fail(ErrorKind::index, "an array of indices holds integers or bools, not {}", indices.dtype().name());
  }
  Array wide = as_type(indices.dtype() == uint64 ? minimum(indices, INT64_MAX) : indices, int64);
  if (wide.size() == 0) return wide;
  const View view = lasting_view_of(wide);
  const auto [least, most] =
      Stream<std::int64_t>(stream_of({&view, 1}, common_device({&wide, 1}, "indexing")))
          .summarize(Min{}, Max{});
  if (least < -extent || most >= extent) fail_out_of_range(most >= extent ? most : least, extent, axis);
  const Array checked = array_of(view, int64);
  return least < 0 ? where(checked < 0, checked + extent, checked) : checked;
}

View detail::offsets_view(const Array& offsets) {
  const View view = view_of(offsets);
  return view.value->dtype == int64 ? view : view_of(copy_on(offsets, offsets.device()));
}

Array detail::gather(const Array& base, const Array& offsets) {
  const Device device = common_device(std::array{base, offsets}, "indexing");
  return record(plan::make_value(Value::Kind::gather, base.dtype(), layout_of(base).shape, device), "take",
                std::array{view_of(base), offsets_view(offsets)});
}

Indexed Array::index(std::span<const Index> indices) const {
  const GraphLock lock;
  if (indices.size() == 1 && is_mask(indices.front()) && Array(indices.front().array).shape() == shape()) {
    const Array mask(indices.front().array);
    const View counts = lasting_view_of(mask);
    const Device device = common_device(std::array{*this, mask}, "indexing");
    return {array_of(Selection{view_of(copy_on(*this, device)), counts}, dtype()),
            share<Place>(Place{*this, {}, counts, layout_of(*this).repeats_elements()}).as_const()};
  }
  Place place = Indexer(*this, indices).place();
  if (!place.offsets) return {std::move(place.base), nullptr};
  place.is_read_only = layout_of(*this).repeats_elements();
  Array elements = gather(place.base, *place.offsets);
  return {std::move(elements), share<Place>(std::move(place)).as_const()};
}

Place detail::by_offsets(const Place& masked) {
  const Index mask = array_of(masked.mask.value_or(View()), boolean);
  return Indexer(masked.base, {&mask, 1}).place();
}

Indexed detail::along(const Array& array, int axis, const Index& index) {
  std::vector<Index> indices(axis, _);
  indices.push_back(index);
  return array.index(indices);
}

Array take(const Array& x, const Array& indices, OptionalAxis axis) {
  if (indices.dtype() == boolean) {
    fail(ErrorKind::type, "take: the indices must be integers; index the array with a mask instead");
  }
  return axis ? along(x, normalize_axis(*axis, x.ndim(), "take"), indices) : x.reshape({-1})[indices];
}

Array take_along_axis(const Array& x, const Array& indices, int axis) {
  if (indices.ndim() != x.ndim() || indices.dtype() == boolean) {
    fail(ErrorKind::value, "take_along_axis: the indices must be integers in {} dimensions, not {} in {}",
         x.ndim(), indices.dtype().name(), indices.ndim());
  }
  const GraphLock lock;
  axis = normalize_axis(axis, x.ndim(), "take_along_axis");
  Layout base = layout_of(x);
  const Array offsets =
      checked_indices(indices, std::exchange(base.shape[axis], 1), axis) * base.strides[axis];
  const Extents shape = broadcast_extents(base.shape, layout_of(offsets).shape, "take_along_axis");
  return gather(with_layout(x, base.broadcast(shape, "take_along_axis")),
                broadcast_to(offsets, {shape.begin(), shape.end()}));
}

std::vector<Array> nonzero(const Array& x) {
  if (x.ndim() == 0) fail(ErrorKind::value, "nonzero: it takes one dimension or more");
  const Layout whole = Layout::contiguous(x.shape());
  const Array flat = positions(whole.shape, x.device())[as_type(x, boolean)];
  if (whole.rank() == 1) return {flat};
  eval(flat);
  std::vector<Array> indices;
  indices.reserve(whole.rank());
  for (int axis = 0; axis < whole.rank(); ++axis) {
    indices.push_back(floor_divide(flat, whole.strides[axis]) % whole.shape[axis]);
  }
  return indices;
}

}  // namespace streamfuse
