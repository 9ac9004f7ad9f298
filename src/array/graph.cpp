// Making arrays, and recording operations on them.
#include <algorithm>

#include "array/bounds.hpp"
#include "array/evaluate.hpp"
#include "array/fuse_scope.hpp"
#include "ir/words.hpp"
#include "place/placement.hpp"
#include "runtime/registry.hpp"

namespace streamfuse::detail {
namespace {

/// The counts that all the selections among the operands share, if the others are single numbers.
const View* shared_counts(std::span<const Array> operands) {
  const View* counts = nullptr;
  for (const Array& operand : operands) {
    const auto& selection = operand.state()->selection;
    if (selection ? counts != nullptr && *counts != selection->counts : operand.ndim() > 0) return nullptr;
    if (selection) counts = &selection->counts;
  }
  return counts;
}

/// It moves from the operands.
Array record_views(Shared<Value> value, std::string_view name, std::span<View> operands) {
  const GraphLock lock;
  const bool reads_now =
      std::ranges::any_of(operands, [](const View& view) { return view.value->is_pinned; }) &&
      !defer_reading(operands);
  value->name = name;
  value->set_operands(operands);
  if (reads_now) {
    evaluate(*value);
    runtime::place_of(value->device).wait();
  }
  keep_within_bounds(*value);
  return array_of(std::move(value));
}

Array map_views(std::string_view name, std::span<View> views, const DType& dtype, const Closure& function,
                Device device) {
  Extents shape;
  for (const View& view : views) {
    if (shape.empty()) shape = view.layout.shape;
    if (view.layout.rank() > 0 && view.layout.shape != shape) {
      shape = broadcast_extents(shape, view.layout.shape, name);
    }
  }
  for (View& view : views) {
    if (view.layout.shape != shape) view.layout = view.layout.broadcast(shape, name);
  }
  Shared<Value> value = plan::make_value(Value::Kind::map, dtype, shape, device);
  value->function = function;
  return record_views(std::move(value), name, views);
}

Shared<Value> constant_value(const DType& dtype, std::span<const Bits> leaves,
                             std::span<const std::int64_t> shape, Device device) {
  Shared<Value> value = plan::make_value(Value::Kind::constant, dtype, shape, device);
  value->leaves.append(leaves);
  return value;
}

}  // namespace

ArrayState& settled(const Array& array) {
  const GraphLock lock;
  ArrayState& state = *array.state();
  if (state.selection) {
    const Array selected = array_of(to_dense(stream_of(*state.selection), state.dtype));
    state.storage = selected.state()->storage;
    state.window = selected.state()->window;
    state.selection.reset();
  } else if (state.storage.owner() == nullptr) {
    state.storage = share<Storage>(constant_value(state.dtype, std::array{weak_bits(array)}, {}, Device()));
  }
  return state;
}

View view_of(const Array& array) {
  const GraphLock lock;
  const ArrayState& state = settled(array);
  return {state.window, state.storage->value};
}

View lasting_view_of(const Array& array) {
  View view = view_of(array);
  return view.value->is_pinned ? view_of(copy_on(array, array.device())) : view;
}

Array array_of(const View& view, const DType& dtype) {
  return Array(share<ArrayState>(dtype, share<Storage>(view.value), view));
}

Array array_of(Shared<Value> value) {
  const Value& whole = *value;
  return Array(share<ArrayState>(whole.dtype, share<Storage>(std::move(value)), whole.whole()));
}

Array array_of(const Dense& dense) {
  Shared<Value> value = plan::make_value(Value::Kind::stored, dense.dtype, dense.shape, dense.device);
  value->become_stored(dense.data);
  return array_of(std::move(value));
}

Array array_of(Selection selection, const DType& dtype) {
  if (selection.elements.layout.size() == 0) {
    return allocate(dtype, Extents{0}, selection.elements.value->device);
  }
  return Array(share<ArrayState>(ArrayState{.dtype = dtype, .selection = std::move(selection)}));
}

Array with_layout(const Array& array, Layout layout) {
  const ArrayState& state = settled(array);
  return Array(
      share<ArrayState>(state.dtype, state.storage,
                        plan::Window{std::move(layout), state.window.first_leaf, state.window.leaf_count}));
}

Array constant(const DType& dtype, std::span<const Bits> leaves, std::span<const std::int64_t> shape,
               Device device) {
  return array_of(constant_value(dtype, leaves, shape, device));
}

Array positions(std::span<const std::int64_t> shape, Device device) {
  return array_of(plan::make_value(Value::Kind::index, Type::int64, shape, device));
}

Array allocate(const DType& dtype, std::span<const std::int64_t> shape, Device device) {
  const std::int64_t size = element_count(shape);
  const std::size_t bytes = byte_count(size, dtype.itemsize());
  return array_of(Dense{place::allocate_blank(device, bytes), dtype, shape, size, device});
}

Shared<runtime::Data> copy_for(Device device, runtime::Data& data) {
  return place::make_for(device, data.bytes(), [&](runtime::Device& memory) { return data.copy_to(memory); });
}

Device common_device(std::span<const Array> operands, std::string_view operation) {
  const GraphLock lock;
  Device named;
  for (const Array& operand : operands) {
    const Device own = operand.device();
    if (!own.is_auto() && !named.is_auto() && own != named) {
      fail(ErrorKind::device,
           "{}: its arrays must be on one device, but are on {} and {}; move one with Array::to", operation,
           named.name(), own.name());
    }
    if (!own.is_auto()) named = own;
  }
  return named.is_auto() ? default_device() : named;
}

Array record(Shared<Value> value, std::string_view name, std::span<const View> operands) {
  List<View, 3> views = operands;
  return record_views(std::move(value), name, views);
}

Array map_arrays(std::string_view name, std::span<const Array> operands, const DType& dtype,
                 const Closure& function, std::optional<Type> number_type) {
  const GraphLock lock;
  const Device device = common_device(operands, name);
  const View* const counts = shared_counts(operands);
  List<View, 3> views;
  for (const Array& operand : operands) {
    const auto& selection = operand.state()->selection;
    views.push_back(counts != nullptr && selection    ? selection->elements
                    : number_type && is_weak(operand) ? number_as(operand, *number_type)
                                                      : view_of(operand));
  }
  Array result = map_views(name, views, dtype, function, device);
  if (counts != nullptr) result = array_of(Selection{view_of(result), *counts}, dtype);
  return result;
}

Array copy_on(const Array& array, Device device) {
  std::array views{view_of(array)};
  return map_views("copy", views, array.dtype(), nullptr, device);
}

Closure compose(std::span<const Type> parameters, const Composer& body) {
  Shared<ir::Closure> closure = share<ir::Closure>();
  closure->fast_math = FastMathScope::is_open();
  ir::Builder builder(closure->function);
  ir::Ids leaves;
  for (const Type type : parameters) {
    for (const Type leaf : ir::leaf_types(type)) leaves.push_back(builder.parameter(leaf));
  }
  closure->function.results = body(builder, leaves);
  return std::move(closure).as_const();
}

}  // namespace streamfuse::detail
