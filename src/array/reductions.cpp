#include <algorithm>

#include "array/closures.hpp"
#include "array/code.hpp"
#include "array/evaluate.hpp"
#include "array/folds.hpp"
#include "ir/complex.hpp"
#include "ir/real.hpp"

namespace streamfuse {

using namespace detail;

namespace {

/// A scan along an axis with fewer elements after it than this is segmented instead.
constexpr std::int64_t fewest_scan_lanes = 16;

bool is_extreme(Op op) { return op == Op::min || op == Op::max; }

/// Through the stream engine, without storing what is selected.
Array reduce_selection(const Selection& selection, Op op, Type type) {
  const Shared<Value> fold = make_fold(op, type, {}, selection.elements.value->device);
  if (op == Op::add) std::ranges::fill(fold->leaves, 0);
  auto total = scalars_of(type, fold->leaves);
  if (is_extreme(op)) {
    summarize(stream_of(selection), std::array{op == Op::min ? Statistic::min : Statistic::max}, total);
  } else {
    reduce(stream_of(selection), total, fold->function);
  }
  fold->become_stored(data_of(total));
  return array_of(fold);
}

/// `x` has the accumulator's type. For bools, add is `any` and multiply is `all`.
Array fold(std::string_view name, Op op, const Array& x, const Axes& axes, bool keep) {
  const GraphLock lock;
  const Type type = x.dtype().type();
  const List<int> folded = normalize_axes(axes, x.ndim(), name);
  if (const auto& selection = x.state()->selection; selection && !folded.empty()) {
    return reduce_selection(*selection, op, type).reshape(keep ? Shape{1} : Shape{});
  }
  View operand = view_of(x);
  List<int> order;
  Extents shape;
  Shape result_shape;
  for (int axis = 0; axis < x.ndim(); ++axis) {
    const bool is_folded = std::ranges::count(folded, axis) > 0;
    if (keep || !is_folded) result_shape.push_back(is_folded ? 1 : operand.layout.shape[axis]);
    if (is_folded) continue;
    order.push_back(axis);
    shape.push_back(operand.layout.shape[axis]);
  }
  order.append(folded);
  operand.layout = operand.layout.permuted(order);
  const Device device = common_device({&x, 1}, name);
  if (element_count(operand.layout.shape.view().subspan(shape.size())) == 0) {
    if (is_extreme(op)) {
      fail(ErrorKind::value, "{}: it needs at least one element, but an axis of the shape {} is empty", name,
           format_shape(x.shape()));
    }
    const DeviceScope scope(device);
    return full(result_shape, op == Op::add ? 0 : 1, type);
  }
  Array totals = record(make_fold(op, type, shape, device), name, {&operand, 1});
  if (keep) totals = totals.reshape(result_shape);
  return totals;
}

Array accumulate(std::string_view name, Op op, const Array& x, const Axes& axes, bool keep, Type type) {
  const GraphLock lock;
  if (is_complex(type) && is_extreme(op)) {
    fail(ErrorKind::type, "{}: complex numbers have no order; take sf::abs or sf::real", name);
  }
  return as_type(fold(name, op, as_type(as_type(x, type), accumulator_of(type)), axes, keep), type);
}

std::int64_t folded_count(const Array& x, const Axes& axes, std::string_view name) {
  Extents extents;
  for (const int axis : normalize_axes(axes, x.ndim(), name)) extents.push_back(layout_of(x).shape[axis]);
  return element_count(extents);
}

/// An int64 that is greatest for the first extreme element, with its index inverted in the low half.
Array ranked(std::string_view name, Op op, const Array& x, const Array& index) {
  const Closure rank = compose_once(
      {&ranked, op}, std::array{x.dtype().type(), int64}, [&](ir::Builder& builder, auto leaves) {
        const ir::Expr value{builder, leaves[0]};
        // Adding zero makes the two zeros equal.
        const ir::Expr order = is_float(value.type())
                                   ? ir::to_ordered(value + 0, op == Op::min)
                                   : value.cast(int32) ^ (value.type() == uint32 ? INT32_MIN : 0);
        const ir::Expr high = (op == Op::min ? order ^ -1 : order).cast(int64) << 32;
        return ir::Ids{(high | (ir::Expr{builder, leaves[1]} ^ UINT32_MAX)).id};
      });
  return map_arrays(name, std::array{x, index}, int64, rank);
}

Array position_of(std::string_view name, Op op, const Array& x, OptionalAxis axis, bool keep) {
  const Axes axes = axis ? Axes(*axis) : Axes();
  Extents shape = layout_of(x).shape;
  for (int other = 0; axis && other < x.ndim(); ++other) {
    if (other != normalize_axis(*axis, x.ndim(), name)) shape[other] = 1;
  }
  const Type type = number_type(x, name);
  const Array index = positions(shape, x.device());
  if (size_of(type) <= 4 && index.size() <= UINT32_MAX) {
    return ~accumulate(name, Op::max, ranked(name, op, x, index), axes, keep, int64) & UINT32_MAX;
  }
  const Array extreme = accumulate(name, op, x, axes, true, type);
  return min(where(is_float(type) ? (x == extreme) | isnan(x) : x == extreme, index, INT64_MAX), axes, keep);
}

/// `rows` has its scanned axis last.
Array scan_as_stream(const Array& rows, const Value& fold) {
  const Layout& layout = layout_of(rows);
  const Type type = fold.dtype.type();
  auto initial = scalars_of(type, fold.leaves);
  if (layout.shape.back() == layout.size()) {
    return array_of(
               to_dense(scan(stream_of(std::array{view_of(rows)}, fold.device), initial, fold.function, true),
                        type))
        .reshape(rows.shape());
  }
  const Array starts = broadcast_to(positions(Extents{layout.shape.back()}, fold.device) == 0, rows.shape());
  return scan_with_restarts(rows, starts, fold.function).reshape(rows.shape());
}

Array cumulate(std::string_view name, Op op, const Array& x, OptionalAxis named, OptionalType asked,
               bool include_initial) {
  const GraphLock lock;
  if (!named && x.ndim() > 1) {
    fail(ErrorKind::value, "{}: name an axis, since the shape {} has several", name, format_shape(x.shape()));
  }
  const Type type = asked.value_or(summing_type(number_type(x, name)));
  Array totals = as_type(as_type(x.ndim() == 0 ? x.reshape({1}) : x, type), accumulator_of(type));
  const int axis = normalize_axis(named.value_or(0), totals.ndim(), name);
  Shape shape = totals.shape();
  const Shared<Value> fold = make_fold(op, accumulator_of(type), {}, common_device({&x, 1}, name));
  const Array rows = moveaxis(totals, axis, -1);
  if (totals.size() == 0 || shape[axis] == 1) {
    totals = copy(totals);
  } else if (element_count(std::span(shape).subspan(axis + 1)) < fewest_scan_lanes) {
    totals = copy(moveaxis(scan_as_stream(rows, *fold), -1, axis));
  } else {
    totals = allocate(fold->dtype, shape, fold->device);
    perform({.shape = layout_of(rows).shape,
             .device = fold->device,
             .assignments = {{view_of(rows), view_of(moveaxis(totals, axis, -1))}},
             .running = fold.get()});
  }
  if (view_of(x).value->is_pinned) fold->device.wait();
  totals = as_type(totals, type);
  if (!include_initial) return totals;
  shape[axis] = 1;
  return concat({broadcast_to(as_type(op == Op::add ? 0 : 1, type), shape), totals}, axis);
}

Array narrowed_like(const Array& result, const Array& x) {
  return x.dtype() == float16 ? astype(result, float16) : result;
}

}  // namespace

Shared<Value> detail::make_fold(Op op, Type type, std::span<const std::int64_t> shape, Device device) {
  if (type == boolean && !is_extreme(op)) op = op == Op::add ? Op::max : Op::min;
  Shared<Value> fold = plan::make_value(Value::Kind::reduce, type, shape, device);
  const bool mixes_parts = is_complex(type) && op == Op::multiply;
  if (!mixes_parts) fold->leafwise = op;
  fold->leaves.assign(fold->leaf_count, ir::identity_of(op, real_type(type)).value_or(0));
  if (mixes_parts) fold->leaves.back() = 0;
  fold->function =
      compose_once({&make_fold, op}, std::array{type, type}, [&](ir::Builder& builder, auto leaves) {
        const auto part = [&](std::size_t index) { return ir::Expr{builder, leaves[index]}; };
        if (!is_complex(type)) return ir::Ids{part(0).apply(op, part(1)).id};
        const ir::Complex result = mixes_parts ? ir::Complex{part(0), part(1)} * ir::Complex{part(2), part(3)}
                                               : ir::Complex{part(0) + part(2), part(1) + part(3)};
        return ir::Ids{result.re.id, result.im.id};
      });
  return fold;
}

Array detail::as_inexact(const Array& x, std::string_view name) {
  const Type type = number_type(x, name);
  return as_type(x, is_float(real_type(type)) ? accumulator_of(type) : float64);
}

Array sum(const Array& x, const Axes& axes, bool keep, OptionalType type) {
  return accumulate("sum", Op::add, x, axes, keep, type.value_or(summing_type(number_type(x, "sum"))));
}

Array prod(const Array& x, const Axes& axes, bool keep, OptionalType type) {
  return accumulate("prod", Op::multiply, x, axes, keep, type.value_or(summing_type(number_type(x, "prod"))));
}

Array min(const Array& x, const Axes& axes, bool keep) {
  return accumulate("min", Op::min, x, axes, keep, number_type(x, "min"));
}
Array max(const Array& x, const Axes& axes, bool keep) {
  return accumulate("max", Op::max, x, axes, keep, number_type(x, "max"));
}
Array argmin(const Array& x, OptionalAxis axis, bool keep) {
  return position_of("argmin", Op::min, x, axis, keep);
}
Array argmax(const Array& x, OptionalAxis axis, bool keep) {
  return position_of("argmax", Op::max, x, axis, keep);
}
Array all(const Array& x, const Axes& axes, bool keep) {
  return accumulate("all", Op::multiply, x, axes, keep, boolean);
}
Array any(const Array& x, const Axes& axes, bool keep) {
  return accumulate("any", Op::add, x, axes, keep, boolean);
}
Array count_nonzero(const Array& x, const Axes& axes, bool keep) {
  return sum(as_type(x, boolean), axes, keep);
}

Array mean(const Array& x, const Axes& axes, bool keep) {
  const GraphLock lock;
  const Array total = sum(as_inexact(x, "mean"), axes, keep);
  if (x.state()->selection && total.size() == 1 && (!axes.list || !axes.list->empty())) {
    return narrowed_like(total / astype(count_nonzero(isnan(x) | true), real_type(total.dtype().type())), x);
  }
  return narrowed_like(total / folded_count(x, axes, "mean"), x);
}

Array var(const Array& x, const Axes& axes, bool keep, double correction) {
  const double divisor = static_cast<double>(folded_count(x, axes, "var")) - correction;
  const Array inexact = as_inexact(x, "var");
  const Array deviation = inexact - mean(inexact, axes, true);
  const Array squares = is_complex(deviation.dtype().type())
                            ? square(real(deviation)) + square(imag(deviation))
                            : square(deviation);
  return narrowed_like(sum(squares, axes, keep) / (divisor > 0 ? divisor : nan), x);
}

Array stddev(const Array& x, const Axes& axes, bool keep, double correction) {
  return narrowed_like(sqrt(var(as_inexact(x, "stddev"), axes, keep, correction)), x);
}

Array cumulative_sum(const Array& x, OptionalAxis axis, OptionalType type, bool include_initial) {
  return cumulate("cumulative_sum", Op::add, x, axis, type, include_initial);
}

Array cumulative_prod(const Array& x, OptionalAxis axis, OptionalType type, bool include_initial) {
  return cumulate("cumulative_prod", Op::multiply, x, axis, type, include_initial);
}

Array diff(const Array& x, int axis, int order, const std::optional<Array>& prepend,
           const std::optional<Array>& append) {
  if (order < 0) fail(ErrorKind::value, "diff: the order cannot be negative, but is {}", order);
  axis = normalize_axis(axis, x.ndim(), "diff");
  Shape edge = x.shape();
  edge[axis] = 1;
  const auto as_piece = [&](const Array& end) {
    return end.ndim() > 0 ? end : broadcast_to(as_type(end, result_type({x, end})), edge);
  };
  std::vector<Array> pieces{x};
  if (prepend) pieces.insert(pieces.begin(), as_piece(*prepend));
  if (append) pieces.push_back(as_piece(*append));
  Array result = pieces.size() > 1 ? concat(pieces, axis) : copy(x);
  for (; order > 0 && result.shape()[axis] > 0; --order) {
    const Array later = along(result, axis, slice(1, _));
    const Array earlier = along(result, axis, slice(_, -1));
    result = result.dtype() == boolean ? later != earlier : later - earlier;
  }
  return result;
}

}  // namespace streamfuse
