#include "plan/value.hpp"

#include "ir/words.hpp"
#include "runtime/data.hpp"

namespace streamfuse::plan {
namespace {

constexpr std::int64_t least_tracked_bytes = 4096;

constinit std::mutex graph_mutex;
thread_local bool holds_graph = false;

void add_up_to_limit(std::int64_t& total, std::int64_t more) {
  total = std::min(total + more, size_limit / 2);
}

}  // namespace

GraphLock::GraphLock() {
  if (holds_graph) return;
  lock_.emplace(graph_mutex);
  holds_graph = true;
}

GraphLock::~GraphLock() {
  if (lock_) holds_graph = false;
}

Value::Value(Kind kind, DType dtype, std::span<const std::int64_t> shape, Device device)
    : kind(kind),
      dtype(std::move(dtype)),
      leaf_count(ir::leaf_types(this->dtype).size()),
      shape(shape),
      size(element_count(shape)),
      device(device) {}

Value::~Value() {
  const GraphLock lock;
  unlink();
  for (const Operand& operand : operands) --operand.view.value->reader_count;
  operands.clear();
}

void Value::set_operands(std::span<const View> views) {
  for (const Operand& operand : operands) --operand.view.value->reader_count;
  const std::vector<Operand> earlier = std::exchange(operands, std::vector<Operand>(views.size()));
  cost = function ? function->function.cost() : 0;
  nodes = 1;
  inputs = input_bytes = 0;
  for (std::size_t index = 0; index < views.size(); ++index) {
    operands[index].view = views[index];
    operands[index].reader = this;
    Value& source = *views[index].value;
    source.readers.push_back(operands[index]);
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
