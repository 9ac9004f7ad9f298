#pragma once

#include <span>

#include "ir/function.hpp"

namespace streamfuse::ir {

/// Appends instructions to a function, as they are given.
class Builder {
 public:
  explicit Builder(Function& function) : function_(function) {}

  const Function& function() const { return function_; }
  Type type(Id id) const { return function_.type(id); }

  Id add(const Instruction& instruction);
  Id parameter(Type type);
  Id literal_bits(Type type, Bits bits) { return add(Instruction::literal(type, bits)); }

  template <Number T>
  Id literal(Type type, T value) {
    return literal_bits(type, bits_as(type, value));
  }

  Id constant(Type type, Bits bits, Captures& captures);
  /// An int64 that is never baked in.
  Id argument(std::int64_t value, Captures& captures);

  /// Any op whose type follows from its operands, which is all but the sources and the casts.
  Id apply(Op op, Id a = 0, Id b = 0, Id c = 0);
  Id cast(Id value, Type type);
  Id bit_cast(Id value, Type type);
  void require(Id condition, FaultKind fault, Id value, Id limit);

  /// Copies a function's code here, and returns its results.
  Ids call(const Function& callee, std::span<const Id> arguments) {
    return inline_call(callee, arguments, 0, 0);
  }

  /// The same, adding what the closure captured to `captures`.
  Ids call(const Closure& callee, std::span<const Id> arguments, Captures& captures);

  /// The results of `call()`, whose code runs only where `condition` holds; `others` elsewhere.
  template <class Call>
  Ids call_if(Id condition, Ids others, const Call& call) {
    for (Id& value : others) value = apply(Op::variable, value);
    apply(Op::begin_if, condition);
    const Ids results = call();
    for (std::size_t index = 0; index < results.size(); ++index) {
      apply(Op::write, others[index], results[index]);
    }
    apply(Op::end_if);
    for (Id& variable : others) variable = apply(Op::read, variable);
    return others;
  }

 private:
  Ids inline_call(const Function& callee, std::span<const Id> arguments, std::size_t first_constant,
                  std::size_t first_table);

  Function& function_;
};

/// A new function made by `replace(builder, instruction, old_id)`, which is given each instruction
/// with its operands already translated and returns the value that takes its place.
template <class Replace>
Function rewrite(const Function& function, const Replace& replace) {
  Function result;
  Builder builder(result);
  std::vector<Id> renamed(function.code.size());
  for (Id id = 0; id < function.code.size(); ++id) {
    Instruction instruction = function.code[id];
    for (int index = 0; index < info(instruction.op).arity; ++index) {
      instruction.operands[index] = renamed[instruction.operands[index]];
    }
    renamed[id] = id < function.parameter_count ? builder.parameter(instruction.type)
                                                : replace(builder, instruction, id);
  }
  for (const Id id : function.results) result.results.push_back(renamed[id]);
  return result;
}

}  // namespace streamfuse::ir
