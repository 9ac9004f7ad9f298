// Records what a lambda does with its traced values.
#include <algorithm>
#include <atomic>
#include <streamfuse/array.hpp>
#include <streamfuse/detail/lifting.hpp>
#include <streamfuse/detail/trace.hpp>
#include <streamfuse/scope.hpp>
#include <utility>

#include "base/fail.hpp"
#include "ir/expr.hpp"
#include "ir/words.hpp"
#include "stream/dense.hpp"

namespace streamfuse::detail {

using ir::Id;

namespace {

/// A number for each lambda and region that is traced, on any thread. It is never 0.
std::uint32_t new_scope() {
  static std::atomic<std::uint32_t> next = 1;
  return next.fetch_add(2, std::memory_order_relaxed);
}

class Trace;
thread_local Trace* current = nullptr;

[[noreturn]] void fail_escaped() {
  fail(ErrorKind::value,
       "a traced value was used outside the lambda that made it; return it from that lambda "
       "instead of assigning it to a captured variable");
}

class Trace {
 public:
  explicit Trace(ir::Closure& closure)
      : builder(closure.function), captures_(closure.captures), outer_(std::exchange(current, this)) {
    open();
  }
  ~Trace() { current = outer_; }
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;

  void open() { scopes_.push_back(new_scope()); }
  void close() { scopes_.pop_back(); }
  bool is_balanced() const { return scopes_.size() == 1; }

  Scalar wrap(Id id) const { return {id, scopes_.back(), builder.type(id)}; }

  Id unwrap(const Scalar& value) {
    if (value.is_known()) return builder.constant(value.type, value.bits, captures_);
    if (std::ranges::find(scopes_, value.scope) == scopes_.end()) fail_escaped();
    return static_cast<Id>(value.bits);
  }

  struct Captured {
    Snapshot array;
    std::uint32_t slot;
    std::uint32_t first_extent;  ///< Its shape is among the constants, from here.
  };

  const Captured& capture(const Snapshot& table) {
    for (const Captured& each : tables_) {
      if (each.array == table) return each;
    }
    tables_.push_back(
        {table, static_cast<Id>(captures_.tables.size()), static_cast<Id>(captures_.constants.size())});
    captures_.tables.push_back({table->data, ir::port_for(table->dtype), table->device.get()});
    for (const std::int64_t extent : table->shape) captures_.constants.push_back(to_bits(extent));
    return tables_.back();
  }

  ir::Builder builder;

 private:
  ir::Captures& captures_;
  Trace* outer_;
  List<std::uint32_t> scopes_;
  std::vector<Captured> tables_;
};

Trace& trace() {
  if (current == nullptr) fail_escaped();
  return *current;
}

void mark(Op op, const Scalar& condition) { trace().builder.apply(op, trace().unwrap(condition)); }

void check_fits(const Scalar& value, Type type, Bits converted) {
  if (!value.must_fit || !is_integer(value.type) || !is_integer(type)) return;
  const auto is_negative = [](Type of, Bits bits) {
    return is_signed(of) && (bits >> (bit_width(of) - 1)) != 0;
  };
  if (ir::evaluate(Op::cast, type, value.type, converted) == value.bits &&
      is_negative(type, converted) == is_negative(value.type, value.bits)) {
    return;
  }
  fail(ErrorKind::value,
       "the integer {} does not fit {}, the type that it takes beside a traced value; widen that "
       "value with sf::cast",
       format_number(value.type, value.bits), name_of(type));
}

}  // namespace

Scalar apply(Op op, Scalar a, Scalar b, Scalar c) {
  // Here, and never when a constant is baked in, so that baking cannot change a result.
  if (op == Op::pow && b.is_known() && b.bits == bits_as(b.type, 2)) return apply(Op::multiply, a, a);

  if (a.is_known() && b.is_known() && c.is_known()) {
    const Type operand = op == Op::select ? b.type : a.type;
    const Type result = ir::is_comparison(op) ? Type::boolean : operand;
    return {ir::evaluate(op, operand, result, a.bits, b.bits, c.bits), 0, result};
  }
  Trace& active = trace();
  const int arity = ir::info(op).arity;
  const std::array ids{active.unwrap(a), arity > 1 ? active.unwrap(b) : 0, arity > 2 ? active.unwrap(c) : 0};
  return active.wrap(active.builder.apply(op, ids[0], ids[1], ids[2]));
}

Scalar convert(Scalar value, Type type) {
  if (!value.is_known()) return trace().wrap(trace().builder.cast(trace().unwrap(value), type));
  const Bits bits = ir::evaluate(Op::cast, value.type, type, value.bits);
  check_fits(value, type, bits);
  return {bits, 0, type};
}

Scalar reinterpret(Scalar value, Type type) {
  if (value.is_known()) return {value.bits, 0, type};
  return trace().wrap(trace().builder.bit_cast(trace().unwrap(value), type));
}

void look_up(const Snapshot& table, std::span<const Scalar> indices, std::span<Scalar> fields) {
  if (indices.size() != table->shape.size()) {
    fail(ErrorKind::index, "table lookup: the table has {} dimensions, but was given {} indices",
         table->shape.size(), indices.size());
  }
  if (current == nullptr) {
    if (!std::ranges::all_of(indices, &Scalar::is_known)) fail_escaped();
    read_element(*table, indices, fields);
    return;
  }
  ir::Builder& builder = current->builder;
  const auto& [array, slot, first_extent] = current->capture(table);
  Id position = builder.literal(Type::int64, 0);
  for (Id axis = 0; axis < indices.size(); ++axis) {
    const ir::Expr index{builder, current->unwrap(indices[axis])};
    const ir::Expr extent{
        builder,
        builder.add({.op = Op::argument, .type = Type::int64, .operands = {0, 0, first_extent + axis}})};
    builder.require((index.cast(Type::uint64) < extent.cast(Type::uint64)).id, ir::FaultKind::bad_index,
                    index.id, extent.id);
    position = axis == 0 ? index.id : ((ir::Expr{builder, position} * extent) + index).id;
  }
  const ir::Port port = ir::port_for(table->dtype);
  ir::Ids words;
  for (Id word = 0; word < port.width; ++word) {
    words.push_back(builder.add({.op = Op::load, .type = port.word, .operands = {position, word, slot}}));
  }
  std::ranges::transform(ir::unpack(builder, table->dtype, words), fields.begin(),
                         [](Id field) { return current->wrap(field); });
}

void fail_unknown_value() {
  fail(ErrorKind::value,
       "a traced value has no number until its kernel runs; return it from the lambda instead");
}

bool is_tracing() { return current != nullptr; }

void declare(std::span<Scalar> values_then_variables) {
  Trace& active = trace();
  for (Scalar& each : values_then_variables) {
    each = active.wrap(active.builder.apply(Op::variable, active.unwrap(each)));
  }
}

void read(std::span<Scalar> variables_then_values) {
  Trace& active = trace();
  for (Scalar& each : variables_then_values) {
    each = active.wrap(active.builder.apply(Op::read, active.unwrap(each)));
  }
}

void write(std::span<const Scalar> variables, std::span<const Scalar> values) {
  Trace& active = trace();
  for (std::size_t index = 0; index < values.size(); ++index) {
    active.builder.apply(Op::write, active.unwrap(variables[index]), active.unwrap(values[index]));
  }
}

void begin_if(Scalar condition) {
  mark(Op::begin_if, condition);
  trace().open();
}

void end_if() {
  trace().builder.apply(Op::end_if);
  trace().close();
}

void begin_loop() {
  trace().builder.apply(Op::begin_loop);
  trace().open();
}

void exit_unless(Scalar condition) { mark(Op::exit_unless, condition); }

void end_loop() {
  trace().builder.apply(Op::end_loop);
  trace().close();
}

namespace {

/// `call()` returns the results.
Closure record_call(std::span<Scalar> parameters, const auto& call) {
  auto closure = share<ir::Closure>();
  closure->fast_math = FastMathScope::is_open();
  Trace active(*closure);
  for (Scalar& parameter : parameters) parameter = active.wrap(active.builder.parameter(parameter.type));
  const auto results = call();
  if (!active.is_balanced()) {
    fail(ErrorKind::value,
         "a kernel caught an exception from inside sf::when or a loop; let it pass instead");
  }
  for (const Scalar& result : results) closure->function.results.push_back(active.unwrap(result));
  return std::move(closure).as_const();
}

}  // namespace

Closure record(Traceable call, void* context, std::span<Scalar> parameters, std::span<Scalar> results) {
  return record_call(parameters, [&] {
    call(context, parameters.data(), results.data());
    return results;
  });
}

Closure record_leaves(std::vector<Scalar> parameters,
                      const std::function<std::vector<Scalar>(const std::vector<Scalar>&)>& function) {
  return record_call(parameters, [&] { return function(parameters); });
}

}  // namespace streamfuse::detail
