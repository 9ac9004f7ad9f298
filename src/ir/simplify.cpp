#include "ir/simplify.hpp"

#include <map>
#include <optional>
#include <vector>

#include "ir/builder.hpp"

namespace streamfuse::ir {

namespace {

std::optional<Bits> literal_at(const Function& function, Id id) {
  const Instruction& instruction = function.code[id];
  return instruction.op == Op::literal ? std::optional(instruction.bits()) : std::nullopt;
}

std::optional<Bits> fold_literals(const Function& function, const Instruction& instruction) {
  // The host's math library rounds differently from the device's.
  if (is_math_function(instruction.op)) return std::nullopt;
  std::array<Bits, 3> values{};
  for (std::size_t index = 0; index < instruction.inputs().size(); ++index) {
    const auto value = literal_at(function, instruction.operands[index]);
    if (!value) return std::nullopt;
    values[index] = *value;
  }
  return evaluate(instruction.op, function.operand_type(instruction), instruction.type, values[0], values[1],
                  values[2]);
}

/// An existing value that the instruction is bound to equal.
std::optional<Id> shortcut(const Function& function, const Instruction& instruction) {
  const auto [a, b, c] = instruction.operands;
  if (instruction.op == Op::select) {
    if (const auto flag = literal_at(function, a)) return *flag != 0 ? b : c;
    if (b == c) return b;
  }
  if (instruction.op == Op::bit_cast && function.code[a].op == Op::bit_cast) {
    const Id original = function.code[a].operands[0];
    if (function.type(original) == instruction.type) return original;
  }
  if (const auto identity = identity_of(instruction.op, instruction.type)) {
    if (literal_at(function, a) == identity) return b;
    if (literal_at(function, b) == identity) return a;
  }
  return std::nullopt;
}

Function fold_and_share(const Function& function) {
  std::vector<std::map<Instruction, Id>> regions(1);
  return rewrite(function, [&](Builder& builder, Instruction instruction, Id /*old*/) -> Id {
    if (is_pure(instruction.op)) {
      if (const auto same = shortcut(builder.function(), instruction)) return *same;
      if (const auto bits = fold_literals(builder.function(), instruction)) {
        instruction = Instruction::literal(instruction.type, *bits);
      }
    } else if (instruction.op == Op::require) {
      if (literal_at(builder.function(), instruction.operands[0]) == Bits{1}) return 0;
    } else if (instruction.op > Op::load) {
      if (opens_region(instruction.op)) regions.emplace_back();
      if (closes_region(instruction.op)) regions.pop_back();
      return builder.add(instruction);
    }
    for (const auto& seen : regions) {
      if (const auto found = seen.find(instruction); found != seen.end()) return found->second;
    }
    return regions.back()[instruction] = builder.add(instruction);
  });
}

/// For each instruction, the others that must stay if it does.
std::vector<std::vector<Id>> dependencies(const Function& function) {
  std::vector<std::vector<Id>> needs(function.code.size());
  std::vector<Id> open;
  for (Id id = 0; id < function.code.size(); ++id) {
    const Instruction& instruction = function.code[id];
    needs[id].assign(instruction.inputs().begin(), instruction.inputs().end());
    if (instruction.op == Op::write) needs[instruction.operands[0]].push_back(id);
    if (!open.empty()) {
      needs[id].push_back(open.back());
      if (closes_region(instruction.op) || instruction.op == Op::exit_unless) {
        needs[open.back()].push_back(id);
      }
    }
    if (opens_region(instruction.op)) open.push_back(id);
    if (closes_region(instruction.op)) open.pop_back();
  }
  return needs;
}

Function drop_dead_code(const Function& function) {
  const auto needs = dependencies(function);
  std::vector<Id> pending(function.results.begin(), function.results.end());
  for (Id id = 0; id < function.code.size(); ++id) {
    if (has_effect(function.code[id].op)) pending.push_back(id);
  }
  std::vector<bool> live(function.code.size());
  while (!pending.empty()) {
    const Id id = pending.back();
    pending.pop_back();
    if (live[id]) continue;
    live[id] = true;
    pending.insert(pending.end(), needs[id].begin(), needs[id].end());
  }
  return rewrite(function, [&](Builder& builder, const Instruction& instruction, Id old) {
    return live[old] ? builder.add(instruction) : 0;
  });
}

}  // namespace

Function simplify(const Function& function) { return drop_dead_code(fold_and_share(function)); }

}  // namespace streamfuse::ir
