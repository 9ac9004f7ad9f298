#include <cmath>

#include "array/evaluate.hpp"
#include "ir/words.hpp"

namespace streamfuse {

using namespace detail;

namespace {

Array zeros_on(std::span<const std::int64_t> shape, const DType& dtype, Device device) {
  return constant(dtype, List<Bits>(ir::leaf_types(dtype).size(), 0), shape, device);
}

Array full_on(std::span<const std::int64_t> shape, const Array& value, Type type, Device device) {
  const Array converted = as_type(value, type);
  const View view = view_of(converted);
  if (view.value->kind == Value::Kind::constant && view.layout.rank() == 0) {
    return constant(type, view.value->leaves.view().subspan(view.first_leaf, view.leaf_count), shape, device);
  }
  return copy_on(with_layout(converted, view.layout.broadcast(shape, "full")), device);
}

/// Each element's column less its row.
Array diagonals(std::int64_t rows, std::int64_t columns, Device device) {
  return positions(Extents{columns}, device) - positions(Extents{rows, 1}, device);
}

Array triangle(const Array& x, std::string_view name, Array (*keeps)(const Array&, const Array&),
               std::int64_t diagonal) {
  const Shape shape = x.shape();
  if (shape.size() < 2) {
    fail(ErrorKind::value, "{}: it takes two dimensions or more, not the shape {}", name,
         format_shape(shape));
  }
  return where(keeps(diagonals(shape.end()[-2], shape.back(), x.device()), diagonal), x,
               zeros_on({}, x.dtype(), x.device()));
}

std::int64_t range_length(const Array& start, const Array& stop, const Array& step, bool is_exact) {
  if (step.item<double>() == 0) fail(ErrorKind::value, "arange: the step cannot be 0");
  long double length = std::ceil((stop.item<double>() - start.item<double>()) / step.item<double>());
  if (is_exact) {
    const auto exact = [](const Array& x) {
      return x.dtype() == uint64 ? static_cast<long double>(x.item<std::uint64_t>()) : x.item<std::int64_t>();
    };
    length = std::ceil((exact(stop) - exact(start)) / exact(step));
  }
  if (!(length < size_limit)) {
    fail(ErrorKind::value, "arange: its length must be under 2^62, but is {}", length);
  }
  return static_cast<std::int64_t>(std::max(length, 0.0L));
}

/// float16 is too coarse to count in.
Type counting_type(Type type) { return type == float16 ? float32 : type; }

}  // namespace

Array zeros(const Shape& shape, const DType& dtype) { return zeros_on(shape, dtype, default_device()); }
Array ones(const Shape& shape, Type type) { return full(shape, 1, type); }
Array empty(const Shape& shape, const DType& dtype) { return zeros(shape, dtype); }

Array full(const Shape& shape, const Array& value, OptionalType type) {
  return full_on(shape, value, type.value_or(number_type(value, "full")), common_device({&value, 1}, "full"));
}

Array zeros_like(const Array& x, OptionalType type) {
  return zeros_on(x.shape(), type ? *type : x.dtype(), x.device());
}
Array ones_like(const Array& x, OptionalType type) { return full_like(x, 1, type); }
Array empty_like(const Array& x, OptionalType type) { return zeros_like(x, type); }

Array full_like(const Array& x, const Array& value, OptionalType type) {
  return full_on(x.shape(), value, type ? *type : number_type(x, "full_like"), x.device());
}

Array arange(const Array& stop, OptionalType type) { return arange(0, stop, 1, type); }

Array arange(const Array& start, const Array& stop, const Array& step, OptionalType type) {
  const auto is_exact = [](const Array& x) { return !is_float(real_type(number_type(x, "arange"))); };
  const bool all_exact = is_exact(start) && is_exact(stop) && is_exact(step);
  const Type result = type.value_or(all_exact ? int64 : float64);
  const Type working = all_exact ? int64 : is_float(result) ? counting_type(result) : float64;
  const Array counted = as_type(positions(Extents{range_length(start, stop, step, all_exact)}), working);
  return as_type((counted * astype(step, working)) + astype(start, working), result);
}

Array linspace(const Array& start, const Array& stop, std::int64_t count, OptionalType type, bool endpoint) {
  if (start.ndim() > 0 || stop.ndim() > 0) {
    fail(ErrorKind::value, "linspace: its ends must be single numbers");
  }
  const Type wide = result_type(promote(std::array{start, stop}, "linspace"), float64);
  const Type result = type.value_or(wide);
  const Array index = positions(Extents{count});
  const Array step =
      (as_type(stop, wide) - as_type(start, wide)) / std::max<std::int64_t>(endpoint ? count - 1 : count, 1);
  const Array points = (index * step) + start;
  const Array exact_end = endpoint && count > 1 ? where(index == count - 1, stop, points) : points;
  return as_type(is_integer(result) ? floor(exact_end) : exact_end, result);
}

Array eye(std::int64_t rows, std::optional<std::int64_t> columns, std::int64_t diagonal, Type type) {
  return as_type(diagonals(rows, columns.value_or(rows), default_device()) == diagonal, type);
}

Array tril(const Array& x, std::int64_t diagonal) { return triangle(x, "tril", less_equal, diagonal); }
Array triu(const Array& x, std::int64_t diagonal) { return triangle(x, "triu", greater_equal, diagonal); }

std::vector<Array> meshgrid(const std::vector<Array>& arrays, std::string_view indexing) {
  if (indexing != "xy" && indexing != "ij") {
    fail(ErrorKind::value, "meshgrid: the indexing is 'xy' or 'ij', not '{}'", indexing);
  }
  std::vector<Array> axes;
  for (const Array& array : arrays) {
    Shape shape(arrays.size(), 1);
    shape[indexing == "xy" && axes.size() < 2 && arrays.size() > 1 ? 1 - axes.size() : axes.size()] =
        array.size();
    axes.push_back(array.reshape(shape));
  }
  axes = broadcast_arrays(axes);
  for (Array& axis : axes) axis = copy(axis);
  return axes;
}

Array detail::tabulate(std::span<const std::int64_t> shape, const Closure& function, const DType& dtype) {
  const GraphLock lock;
  List<Array> placed;
  for (const ir::Table& table : function->captures.tables) {
    placed.push_back(positions({}, Device(table.named_device)));
  }
  const Device device = common_device(placed, "tabulate");
  List<Array> indices;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    Extents column(shape.size() - axis, 1);
    column.front() = shape[axis];
    indices.push_back(positions(column, device));
  }
  const Array result = map_arrays("tabulate", indices, dtype, function);
  // A failed check belongs to this array alone, and a loop must run only for the elements that exist.
  if (!function->function.is_harmless()) evaluate(*view_of(result).value);
  return result;
}

}  // namespace streamfuse
