// Products and diagonals, composed of other array operations on the operands' own device.
#include <algorithm>

#include "linalg/checks.hpp"

namespace streamfuse {

using namespace detail;

namespace {

/// Over the last axis of `a`, and this one of `b`.
Array contract_last(std::string_view name, const Array& a, const Array& b, int axis) {
  if (a.ndim() == 0 || b.ndim() == 0) return a * b;
  if (a.shape().back() != b.shape().end()[axis]) {
    fail(ErrorKind::value,
         "{}: the shapes {} and {} must agree on the axis that is summed, but have {} and {}", name,
         format_shape(a.shape()), format_shape(b.shape()), a.shape().back(), b.shape().end()[axis]);
  }
  return tensordot(a, b, std::vector{-1}, std::vector{axis});
}

}  // namespace

Array dot(const Array& a, const Array& b) { return contract_last("dot", a, b, b.ndim() > 1 ? -2 : -1); }
Array inner(const Array& a, const Array& b) { return contract_last("inner", a, b, -1); }

Array kron(const Array& a, const Array& b) {
  if (a.ndim() == 0 || b.ndim() == 0) return a * b;
  const auto extent = [](const Array& x, int axis) { return -axis > x.ndim() ? 1 : x.shape().end()[axis]; };
  Shape outer_shape;
  Shape inner_shape;
  Shape shape;
  for (int axis = -std::max(a.ndim(), b.ndim()); axis < 0; ++axis) {
    outer_shape.insert(outer_shape.end(), {extent(a, axis), 1});
    inner_shape.insert(inner_shape.end(), {1, extent(b, axis)});
    shape.push_back(element_count(Extents{extent(a, axis), extent(b, axis)}));
  }
  return (a.reshape(outer_shape) * b.reshape(inner_shape)).reshape(shape);
}

Array diag(const Array& x, std::int64_t diagonal) {
  if (x.ndim() == 2) return linalg::diagonal(x, diagonal);
  if (x.ndim() != 1) {
    fail(ErrorKind::value, "diag: it takes one dimension or two, not the shape {}", format_shape(x.shape()));
  }
  constexpr std::int64_t farthest = UINT32_MAX;  // Already too large a matrix, and safe to add to.
  const std::int64_t side = x.size() + std::abs(std::clamp(diagonal, -farthest, farthest));
  const DeviceScope scope(common_device({&x, 1}, "diag"));
  Array matrix = zeros({side, side}, x.dtype());
  linalg::diagonal(matrix, diagonal).assign(x);
  return matrix;
}

Array linalg::diagonal(const Array& x, std::int64_t offset) {
  require_matrices(x, "diagonal");
  const Layout& whole = layout_of(x);
  const std::int64_t rows = whole.shape.end()[-2];
  const std::int64_t columns = whole.shape.back();
  const std::int64_t down = whole.strides.end()[-2];
  const std::int64_t across = whole.strides.back();
  offset = std::clamp(offset, -rows, columns);
  const std::int64_t row = std::max<std::int64_t>(-offset, 0);
  const std::int64_t column = std::max<std::int64_t>(offset, 0);
  const std::int64_t length = std::min(rows - row, columns - column);
  Layout layout{whole.shape.view().first(x.ndim() - 2), whole.strides.view().first(x.ndim() - 2),
                whole.offset};
  layout.add_axis(length, down + across);
  if (length > 0) layout.offset += (row * down) + (column * across);
  return with_layout(x, std::move(layout));
}

Array linalg::trace(const Array& x, std::int64_t offset, OptionalType type) {
  require_matrices(x, "trace");
  return sum(diagonal(x, offset), -1, false, type);
}

Array linalg::cross(const Array& a, const Array& b, int axis) {
  const auto components = [&](const Array& x) {
    if (x.shape()[normalize_axis(axis, x.ndim(), "cross")] != 3) {
      fail(ErrorKind::value, "cross: axis {} must have 3 elements, but the shape is {}", axis,
           format_shape(x.shape()));
    }
    return unstack(x, axis);
  };
  const std::vector<Array> u = components(a);
  const std::vector<Array> v = components(b);
  const auto minor = [&](int first, int second) { return (u[first] * v[second]) - (u[second] * v[first]); };
  return stack({minor(1, 2), minor(2, 0), minor(0, 1)}, axis);
}

Array linalg::matrix_power(const Array& x, std::int64_t n) {
  require_square(x, "matrix_power");
  const Type type = number_type(x, "matrix_power");
  if (n == 0) {
    const DeviceScope scope(common_device({&x, 1}, "matrix_power"));
    return copy(broadcast_to(eye(x.shape().back(), {}, 0, type), x.shape()));
  }
  const Array working = as_type(x, working_type(type));
  const Array base = n < 0 ? inv(working) : copy(working);
  const std::uint64_t count = n < 0 ? -static_cast<std::uint64_t>(n) : n;
  Array power = base;
  for (std::uint64_t bit = std::bit_floor(count) / 2; bit > 0; bit /= 2) {
    power = matmul(power, power);
    if ((count & bit) != 0) power = matmul(power, base);
  }
  return type == float16 ? as_type(power, type) : power;
}

}  // namespace streamfuse
