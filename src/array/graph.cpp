// Recording operations, and keeping what is pending within bounds.
#include <algorithm>
#include <numeric>

#include "array/evaluate.hpp"
#include "ir/words.hpp"
#include "runtime/registry.hpp"

namespace streamfuse::detail {
namespace {

constexpr std::int64_t most_nodes = 160;
constexpr std::int64_t most_inputs = 24;
constexpr std::int64_t most_kept_bytes = 256 << 20;

/// What a pending value really keeps alive, counting shared operands once.
struct Census {
  explicit Census(Value& root) { visit(root); }

  void visit(Value& value) {
    if (!seen.insert(&value).second) return;
    for (const Value::Operand& operand : value.operands) visit(*operand.view.value);
    if (value.kind == Value::Kind::stored) {
      ++inputs;
      if (!value.is_held()) orphans.push_back(static_cast<std::int64_t>(value.bytes()));
    } else if (!value.is_leaf() && value.is_held() && oldest_held == nullptr) {
      oldest_held = &value;
    }
  }

  bool is_within_bounds() const {
    const bool keeps_much = orphans.size() > 2 && std::accumulate(orphans.begin(), orphans.end(),
                                                                  std::int64_t{0}) > most_kept_bytes;
    return std::ssize(seen) <= most_nodes && inputs <= most_inputs && !keeps_much;
  }

  std::set<const Value*> seen;
  std::int64_t inputs = 0;
  std::vector<std::int64_t> orphans;  ///< The bytes of each input that the user has let go.
  Value* oldest_held = nullptr;
};

/// Cutting at a value that the user holds makes the steps of a loop repeat the same kernels.
void keep_within_bounds(Value& value) {
  if (value.nodes <= most_nodes && value.inputs <= most_inputs && value.input_bytes <= most_kept_bytes)
    return;
  for (;;) {
    const Census census(value);
    if (census.is_within_bounds()) {
      value.nodes = std::ssize(census.seen);
      value.inputs = census.inputs;
      return;
    }
    evaluate(*census.oldest_held);
  }
}

View broadcast_view(View view, std::span<const std::int64_t> shape, std::string_view operation) {
  if (!std::ranges::equal(view.layout.shape, shape)) view.layout = view.layout.broadcast(shape, operation);
  return view;
}

/// The counts that all the selections among the operands share, if the others are single numbers.
std::optional<View> shared_counts(std::span<const Array> operands) {
  std::optional<View> counts;
  for (const Array& operand : operands) {
    const auto& selection = operand.state()->selection;
    if (selection ? counts && *counts != selection->counts : operand.ndim() > 0) return std::nullopt;
    if (selection) counts = selection->counts;
  }
  return counts;
}

Array map_views(std::string_view name, List<View, 3> views, const DType& dtype, const Closure& function,
                Device device) {
  Extents shape;
  for (const View& view : views) shape = broadcast_extents(shape, view.layout.shape, name);
  for (View& view : views) view = broadcast_view(std::move(view), shape, name);
  Shared<Value> value = plan::make_value(Value::Kind::map, dtype, shape, device);
  value->function = function;
  return record(std::move(value), name, views);
}

}  // namespace

ArrayState& settled(const Array& array) {
  const GraphLock lock;
  ArrayState& state = *array.state();
  if (state.selection) state = *array_of(to_dense(stream_of(*state.selection), state.dtype)).state();
  return state;
}

View view_of(const Array& array) {
  const GraphLock lock;
  const ArrayState& state = settled(array);
  const Shared<Value>& value = state.storage->value;
  if (value->is_pinned) value->data->forget_copies();
  return {state.window, value};
}

View lasting_view_of(const Array& array) {
  View view = view_of(array);
  return view.value->is_pinned ? view_of(copy_on(array, array.device())) : view;
}

Array array_of(const View& view, const DType& dtype) {
  return Array(share<ArrayState>(ArrayState{dtype, share<Storage>(Storage{view.value}), view}));
}

Array array_of(Shared<Value> value) {
  const Value& whole = *value;
  return Array(
      share<ArrayState>(ArrayState{whole.dtype, share<Storage>(Storage{std::move(value)}), whole.whole()}));
}

Array array_of(const Dense& dense) {
  Shared<Value> value = plan::make_value(Value::Kind::stored, dense.dtype, dense.shape, dense.device);
  value->become_stored(dense.data);
  return array_of(std::move(value));
}

Array array_of(Selection selection, const DType& dtype) {
  if (selection.elements.layout.size() == 0)
    return allocate(dtype, Extents{0}, selection.elements.value->device);
  return Array(share<ArrayState>(ArrayState{.dtype = dtype, .selection = std::move(selection)}));
}

Array with_layout(const Array& array, Layout layout) {
  ArrayState state = settled(array);
  state.window.layout = std::move(layout);
  state.is_weak = false;
  return Array(share<ArrayState>(std::move(state)));
}

Array constant(const DType& dtype, std::span<const Bits> leaves, std::span<const std::int64_t> shape,
               Device device) {
  Shared<Value> value = plan::make_value(Value::Kind::constant, dtype, shape, device);
  value->leaves = leaves;
  return array_of(std::move(value));
}

Array positions(std::span<const std::int64_t> shape, Device device) {
  return array_of(plan::make_value(Value::Kind::index, Type::int64, shape, device));
}

Array allocate(const DType& dtype, std::span<const std::int64_t> shape, Device device) {
  runtime::Device& place = runtime::place_of(device);
  const std::int64_t size = element_count(shape);
  const std::size_t bytes = byte_count(size, dtype.itemsize());
  return array_of(
      Dense{share<runtime::Data>(place, place.allocate(bytes), bytes), dtype, shape, size, device});
}

Device common_device(std::span<const Array> operands, std::string_view operation) {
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
  const GraphLock lock;
  value->name = name;
  value->set_operands(operands);
  const bool reads_pinned =
      std::ranges::any_of(operands, [](const View& view) { return view.value->is_pinned; });
  if (reads_pinned) {
    evaluate(*value);
    value->device.wait();
  }
  keep_within_bounds(*value);
  return array_of(std::move(value));
}

Array map_arrays(std::string_view name, std::span<const Array> operands, const DType& dtype,
                 const Closure& function) {
  const GraphLock lock;
  const Device device = common_device(operands, name);
  const std::optional<View> counts = shared_counts(operands);
  List<View, 3> views;
  for (const Array& operand : operands) {
    const auto& selection = operand.state()->selection;
    views.push_back(counts && selection ? selection->elements : view_of(operand));
  }
  const Array result = map_views(name, std::move(views), dtype, function, device);
  return counts ? array_of(Selection{view_of(result), *counts}, dtype) : result;
}

Array copy_on(const Array& array, Device device) {
  return map_views("copy", {view_of(array)}, array.dtype(), nullptr, device);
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
