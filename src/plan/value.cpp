#include "plan/value.hpp"

#include "runtime/data.hpp"

namespace streamfuse::plan {
namespace {

constexpr std::int64_t least_tracked_bytes = 4096;

void add_up_to_limit(std::int64_t& total, std::int64_t more) {
  total = std::min(total + more, size_limit / 2);
}

std::uint32_t count_leaves(const DType& dtype) {
  std::uint32_t count = 0;
  for (const Field& field : dtype.fields()) count += is_complex(field.type) ? 2 : 1;
  return count;
}

}  // namespace

Value::Value(Kind kind, const DType& dtype, std::span<const std::int64_t> shape, Device device)
    : kind(kind),
      dtype(dtype),
      leaf_count(count_leaves(dtype)),
      shape(shape),
      size(element_count(shape)),
      device(device) {}

Value::~Value() {
  const GraphLock lock;
  unlink();
  for (const Operand& operand : operands) --operand.view.value->reader_count;
  operands.clear();
}

void Value::set_operands(std::span<View> views) {
  for (const Operand& operand : operands) --operand.view.value->reader_count;
  operands.clear();
  operands.reserve(views.size());
  cost = function ? function->function.cost() : 0;
  nodes = 1;
  inputs = input_bytes = 0;
  for (View& view : views) {
    Value& source = *view.value;
    source.readers.push_back(operands.emplace_back(std::move(view), this));
    ++source.reader_count;
    add_up_to_limit(cost, source.cost);
    add_up_to_limit(nodes, source.nodes);
    add_up_to_limit(inputs, source.inputs);
    add_up_to_limit(input_bytes, source.input_bytes);
  }
}

void Value::become_stored(Shared<runtime::Data> elements) {
  const GraphLock lock;
  kind = Kind::stored;
  data = std::move(elements);
  function = nullptr;
  set_operands({});
  inputs = 1;
  input_bytes = static_cast<std::int64_t>(bytes());
  if (input_bytes < least_tracked_bytes) return;
  buffers().values.push_back(*this);
  buffers().bytes_added += input_bytes;
}

Buffers& buffers() {
  static auto* const all = new Buffers;
  return *all;
}

Shared<Value> make_value(Value::Kind kind, const DType& dtype, std::span<const std::int64_t> shape,
                         Device device) {
  Shared<Value> value = share<Value>(kind, dtype, shape, device);
  value->owner = value.owner();
  return value;
}

}  // namespace streamfuse::plan
