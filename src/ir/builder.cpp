#include "ir/builder.hpp"

#include "base/fail.hpp"

namespace streamfuse::ir {

namespace {

constexpr std::size_t instruction_limit = 200'000;

}  // namespace

Id Builder::add(const Instruction& instruction) {
  if (function_.code.size() == instruction_limit) {
    fail(ErrorKind::value,
         "a kernel may have {} operations at most; a C++ loop is unrolled when it is traced, so use "
         "sf::loop for long ones",
         instruction_limit);
  }
  function_.may_fail |= instruction.op == Op::require;
  function_.has_loop |= instruction.op == Op::begin_loop;
  function_.code.push_back(instruction);
  return static_cast<Id>(function_.code.size() - 1);
}

Id Builder::parameter(Type type) {
  return add({.op = Op::parameter, .type = type, .operands = {0, 0, function_.parameter_count++}});
}

Id Builder::constant(Type type, Bits bits, Captures& captures) {
  captures.constants.push_back(bits);
  const auto slot = static_cast<Id>(captures.constants.size() - 1);
  return add({.op = Op::constant, .type = type, .operands = {0, 0, slot}});
}

Id Builder::argument(std::int64_t value, Captures& captures) {
  const Id id = constant(Type::int64, to_bits(value), captures);
  function_.code[id].op = Op::argument;
  return id;
}

Id Builder::apply(Op op, Id a, Id b, Id c) {
  Instruction instruction{.op = op, .operands = {a, b, c}};
  if (info(op).arity > 0 && !is_comparison(op)) instruction.type = function_.operand_type(instruction);
  return add(instruction);
}

Id Builder::cast(Id value, Type type) {
  return this->type(value) == type ? value : add({.op = Op::cast, .type = type, .operands = {value}});
}

Id Builder::bit_cast(Id value, Type type) {
  if (!is_float(type) && !is_float(this->type(value))) return cast(value, type);
  return this->type(value) == type ? value : add({.op = Op::bit_cast, .type = type, .operands = {value}});
}

void Builder::require(Id condition, FaultKind fault, Id value, Id limit) {
  add({.op = Op::require, .fault = fault, .operands = {condition, value, limit}});
}

Ids Builder::call(const Closure& callee, std::span<const Id> arguments, Captures& captures) {
  const std::size_t first_constant = captures.constants.size();
  const std::size_t first_table = captures.tables.size();
  captures.constants.append(callee.captures.constants);
  captures.tables.append(callee.captures.tables);
  return inline_call(callee.function, arguments, first_constant, first_table);
}

Ids Builder::inline_call(const Function& callee, std::span<const Id> arguments, std::size_t first_constant,
                         std::size_t first_table) {
  const Id shift = static_cast<Id>(function_.code.size()) - callee.parameter_count;
  const auto renamed = [&](Id id) { return id < callee.parameter_count ? arguments[id] : id + shift; };
  for (Instruction instruction : callee.code.view().subspan(callee.parameter_count)) {
    const int arity = info(instruction.op).arity;
    for (int index = 0; index < arity; ++index) {
      instruction.operands[index] = renamed(instruction.operands[index]);
    }
    if (instruction.op == Op::constant || instruction.op == Op::argument) {
      instruction.operands[2] += first_constant;
    }
    if (instruction.op == Op::load) instruction.operands[2] += first_table;
    add(instruction);
  }
  Ids results;
  for (const Id id : callee.results) results.push_back(renamed(id));
  return results;
}

}  // namespace streamfuse::ir
