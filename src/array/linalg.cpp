#include <algorithm>
#include <numeric>

#include "array/evaluate.hpp"
#include "place/placement.hpp"
#include "plan/work.hpp"
#include "runtime/registry.hpp"

namespace streamfuse {

using namespace detail;

namespace {

/// Below this many multiplications in each matrix, a library's call costs more than it saves.
constexpr double least_library_work = 2048;

/// Of a batch of matrices whose elements a BLAS can read where they are.
std::optional<runtime::Matrix> as_blas_sees(const Array& batch) {
  const View view = view_of(batch);
  const auto [count, rows, columns] =
      std::tie(view.layout.shape[0], view.layout.shape[1], view.layout.shape[2]);
  const std::int64_t batch_stride = count == 1 ? 0 : view.layout.strides[0];
  if (view.value->dtype != batch.dtype() || batch_stride < 0) return std::nullopt;
  for (const bool is_transposed : {false, true}) {
    const std::int64_t length = is_transposed ? rows : columns;
    const std::int64_t lines = is_transposed ? columns : rows;
    const std::int64_t leading = lines == 1 ? length : view.layout.strides[is_transposed ? 2 : 1];
    if ((length == 1 || view.layout.strides[is_transposed ? 1 : 2] == 1) && leading >= length &&
        leading <= INT32_MAX) {
      return runtime::Matrix{nullptr, view.layout.offset, leading, is_transposed, batch_stride};
    }
  }
  return std::nullopt;
}

/// Copies the batch, if its layout does not suit.
std::pair<runtime::Matrix, place::Access> stored_matrix(Array& batch) {
  if (!as_blas_sees(batch)) batch = copy_on(batch, batch.device());
  Value& value = *view_of(batch).value;
  evaluate(value);
  return {as_blas_sees(batch).value_or(runtime::Matrix()), {*value.data, place::Access::Role::table}};
}

/// Both have the same leading axes and the same floating type.
std::optional<Array> multiply_by_library(Array a, Array b) {
  const GraphLock lock;
  Shape shape = a.shape();
  const std::int64_t rows = shape.end()[-2];
  const std::int64_t depth = std::exchange(shape.back(), b.shape().back());
  const std::int64_t columns = shape.back();
  const std::int64_t batch = element_count(std::span(shape).first(shape.size() - 2));
  // A product with a vector is bound by memory, and gains more from fusing.
  if (std::min({rows, columns, depth}) < 2 || batch == 0 ||
      std::max({batch, rows, columns, depth}) > INT32_MAX ||
      static_cast<double>(rows) * static_cast<double>(columns) * static_cast<double>(depth) <
          least_library_work) {
    return std::nullopt;
  }
  const Device device = common_device(std::array{a, b}, "matmul");

  a = a.reshape({batch, rows, depth});
  b = b.reshape({batch, depth, columns});
  const auto [left, left_operand] = stored_matrix(a);
  const auto [right, right_operand] = stored_matrix(b);
  runtime::MatrixProduct product{a.dtype().type(),
                                 batch,
                                 rows,
                                 columns,
                                 depth,
                                 left,
                                 right,
                                 {.leading = columns, .batch_stride = rows * columns}};
  const std::array operands{left_operand, right_operand};
  const std::int64_t size = element_count(shape);
  const std::size_t bytes = byte_count(size, a.dtype().itemsize());
  const Work work = plan::work_of(product);
  return place::run({.named = device, .operands = operands, .result_bytes = bytes, .routine = &work},
                    [&](place::Attempt& attempt) -> std::optional<Array> {
                      product.a.buffer = operands[0].handle(attempt.leases());
                      product.b.buffer = operands[1].handle(attempt.leases());
                      runtime::Buffer result = attempt.memory().allocate(bytes);
                      product.c.buffer = result.get();
                      if (!attempt.device().multiply(product)) {
                        // This sends it back to the host's library, which is better than a generated kernel.
                        if (device.is_auto() && !attempt.device().is_host()) {
                          fail(ErrorKind::device, "matmul: the device has no library");
                        }
                        return std::nullopt;
                      }
                      attempt.count_routine();
                      if (view_of(a).value->is_pinned || view_of(b).value->is_pinned) {
                        runtime::place_of(device).wait();
                      }
                      return array_of(Dense{attempt.result(std::move(result), bytes), a.dtype(),
                                            std::span<const std::int64_t>(shape), size, device});
                    });
}

/// The sum of the products along an axis, in the operands' own type.
Array contract(const Array& a, const Array& b, int axis, Type type) {
  const Type working = type == float16 ? float32 : type;
  return as_type(sum(as_type(a, working) * as_type(b, working), axis, false, working), type);
}

Array multiply_matrices(const Array& a, const Array& b, Type type) {
  Shape a_shape = a.shape();
  Shape b_shape = b.shape();
  if (a_shape.back() != b_shape.end()[-2]) {
    fail(ErrorKind::value, "matmul: rows of {} elements cannot be multiplied by columns of {}",
         a_shape.back(), b_shape.end()[-2]);
  }
  const Extents batch = broadcast_extents(std::span(a_shape).first(a_shape.size() - 2),
                                          std::span(b_shape).first(b_shape.size() - 2), "matmul");
  const Type working = type == float16 ? float32 : type;
  const auto batched = [&](const Array& x, Shape& shape) {
    shape.erase(shape.begin(), shape.end() - 2);
    shape.insert(shape.begin(), batch.begin(), batch.end());
    return broadcast_to(as_type(x, working), shape);
  };
  if (is_float(real_type(type))) {
    if (const auto product = multiply_by_library(batched(a, a_shape), batched(b, b_shape))) {
      return as_type(*product, type);
    }
  }
  return contract(a(ellipsis, newaxis), b(ellipsis, newaxis, _, _), -2, type);
}

/// A matrix whose rows run over the other axes, and whose columns run over these.
Array as_matrix(const Array& x, const std::vector<int>& axes, Shape& other_extents) {
  std::vector<int> last(axes.size());
  std::iota(last.begin(), last.end(), -static_cast<int>(axes.size()));
  const Array moved = moveaxis(x, axes, last);
  const Shape shape = moved.shape();
  const auto others = std::span(shape).first(shape.size() - axes.size());
  other_extents.insert(other_extents.end(), others.begin(), others.end());
  return moved.reshape({element_count(others), element_count(std::span(shape).last(axes.size()))});
}

}  // namespace

Array matmul(const Array& a, const Array& b) {
  if (a.ndim() == 0 || b.ndim() == 0) {
    fail(ErrorKind::value, "matmul: it takes one dimension or more; use * for a single number");
  }
  const Array product = multiply_matrices(a.ndim() == 1 ? a(newaxis) : a, b.ndim() == 1 ? b(_, newaxis) : b,
                                          promote(std::array{a, b}, "matmul"));
  std::vector<int> added;
  if (a.ndim() == 1) added.push_back(-2);
  if (b.ndim() == 1) added.push_back(-1);
  return squeeze(product, added);
}

Array tensordot(const Array& a, const Array& b, int count) {
  if (count < 0 || count > std::min(a.ndim(), b.ndim())) {
    fail(ErrorKind::value, "tensordot: {} and {} dimensions cannot share {}", a.ndim(), b.ndim(), count);
  }
  std::vector<int> a_axes(count);
  std::vector<int> b_axes(count);
  std::iota(a_axes.begin(), a_axes.end(), -count);
  std::iota(b_axes.begin(), b_axes.end(), 0);
  return tensordot(a, b, a_axes, b_axes);
}

Array tensordot(const Array& a, const Array& b, const std::vector<int>& a_axes,
                const std::vector<int>& b_axes) {
  const auto extents = [](const Array& x, const std::vector<int>& axes) {
    Shape chosen;
    for (const int axis : axes) chosen.push_back(x.shape()[normalize_axis(axis, x.ndim(), "tensordot")]);
    return chosen;
  };
  if (extents(a, a_axes) != extents(b, b_axes)) {
    fail(ErrorKind::value, "tensordot: the extents {} and {} must be the same",
         format_shape(extents(a, a_axes)), format_shape(extents(b, b_axes)));
  }
  Shape shape;
  const Array left = as_matrix(a, a_axes, shape);
  const Array right = as_matrix(b, b_axes, shape);
  return matmul(left, right.transpose()).reshape(shape);
}

Array vecdot(const Array& a, const Array& b, int axis) {
  const Array left = moveaxis(a, axis, -1);
  const Array right = moveaxis(b, axis, -1);
  if (left.shape().back() != right.shape().back()) {
    fail(ErrorKind::value, "vecdot: the lengths {} and {} must be the same", left.shape().back(),
         right.shape().back());
  }
  return contract(is_complex(number_type(a, "vecdot")) ? conj(left) : left, right, -1,
                  promote(std::array{a, b}, "vecdot"));
}

Array outer(const Array& a, const Array& b) { return a.reshape({-1, 1}) * b.reshape({-1}); }

}  // namespace streamfuse
