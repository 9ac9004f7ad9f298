#include "plan/signature.hpp"

#include "runtime/registry.hpp"

namespace streamfuse::plan {
namespace {

/// A byte for each. A shorter signature is quicker to hash.
Bits packed(auto... small) {
  static_assert(sizeof...(small) <= sizeof(Bits));
  Bits word = 0;
  ((word = (word << 8) | static_cast<std::uint8_t>(small)), ...);
  return word;
}

Bits paired(std::uint32_t high, std::uint32_t low) { return (Bits{high} << 32) | low; }

}  // namespace

void Signature::put_all(const auto& items) {
  put(items.size());
  for (const auto item : items) put(item);
}

Signature::Signature(const Request& request) : place_(runtime::place_of(request.device)) {
  put(packed(request.form, request.consumer != nullptr, request.running != nullptr, request.keeps_largest,
             request.in_order, request.takes_inputs));
  put_all(request.shape);
  if (request.consumer != nullptr) put(visit(*request.consumer));
  if (request.running != nullptr) put(visit(*request.running));
  put(request.assignments.size());
  for (const Assignment& each : request.assignments) {
    put(packed(each.to.has_value(), each.offsets.has_value()));
    put_window(each.from, *each.from.value);
    if (each.to) put_window(*each.to, *each.to->value);
    if (each.offsets) put_window(*each.offsets, *each.offsets->value);
  }
  // What else can still ask for a pending value decides whether it is stored.
  for (const Value* value : values_) {
    if (!value->is_leaf()) put(packed(value->is_held(), value->reader_count > readers_met_[value->place]));
  }
}

Hash Signature::hash() const {
  return hash_bytes({reinterpret_cast<const char*>(words_.data()), words_.size() * sizeof(Bits)});
}

void Signature::put_window(const Window& window, const Value& of) {
  const Layout& layout = window.layout;
  put(paired(visit(of), layout.rank()));
  put(paired(window.first_leaf, window.leaf_count));
  put(layout.offset);
  for (int axis = 0; axis < layout.rank(); ++axis) {
    put(layout.shape[axis]);
    put(layout.strides[axis]);
  }
}

void Signature::put_dtype(const DType& dtype) {
  put(dtype.itemsize());
  put(dtype.fields().size());
  for (const Field& field : dtype.fields()) put((field.offset << 8) | packed(field.type));
}

void Signature::put_function(const Shared<const ir::Closure>& function) {
  // One with no owner lasts for ever, so its address will never stand for another.
  if (function.owner() == nullptr) {
    put(reinterpret_cast<std::uintptr_t>(function.get()));
    return;
  }
  put(packed(function->fast_math, true));
  put(paired(function->captures.constants.size(), function->captures.tables.size()));
  for (const ir::Table& table : function->captures.tables) {
    put(paired(table.port.width, packed(table.port.word)));
  }
  put_all(function->function.results);
  put(function->function.code.size());
  for (const ir::Instruction& instruction : function->function.code) {
    for (const Bits half : std::bit_cast<std::array<Bits, 2>>(instruction)) put(half);
  }
}

/// Returns its place, having described it if it is new.
std::uint32_t Signature::visit(const Value& value) {
  if (value.place < values_.size() && values_[value.place] == &value) return value.place;
  value.place = values_.size();
  values_.push_back(const_cast<Value*>(&value));
  readers_met_.push_back(0);

  // No window starts with these bits, so a new value cannot be taken for one that was met before.
  constexpr Bits is_new = Bits{1} << 63;
  const bool is_here = value.is_leaf() || &runtime::place_of(value.device) == &place_;
  put(is_new | packed(value.kind, value.dtype.is_record(), value.dtype.fields().front().type, is_here,
                      value.was_fused, value.leafwise.has_value(), value.leafwise.value_or(ir::Op{})));
  if (value.dtype.is_record()) put_dtype(value.dtype);
  put_all(value.shape);
  if (value.is_leaf()) return value.place;

  put(value.cost);
  put_function(value.function);
  if (value.kind == Value::Kind::reduce) put_all(value.leaves);
  put(value.operands.size());
  for (const Value::Operand& operand : value.operands) {
    put_window(operand.view, *operand.view.value);
    ++readers_met_[operand.view.value->place];
  }
  return value.place;
}

}  // namespace streamfuse::plan
