#include "ir/verify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <vector>

namespace streamfuse::ir {

namespace {

bool is_well_typed(const Function& function, const Instruction& instruction) {
  auto inputs = instruction.inputs();
  const auto all_are = [&](Type type) {
    return std::ranges::all_of(inputs, [&](Id id) { return function.type(id) == type; });
  };
  const Op op = instruction.op;
  if (op == Op::select || op == Op::require || op == Op::begin_if || op == Op::exit_unless) {
    if (function.type(inputs.front()) != Type::boolean) return false;
    inputs = inputs.subspan(1);
  }
  if (is_store(op)) return function.type(inputs.front()) == Type::int64;
  if (op == Op::load || op == Op::load_latest || op == Op::require || op == Op::begin_count) {
    return all_are(Type::int64);
  }
  if (op == Op::read || op == Op::write) {
    return function.code[inputs.front()].op == Op::variable && all_are(instruction.type);
  }
  if (!is_pure(op)) return true;
  const Type operand = function.operand_type(instruction);
  return all_are(operand) && evaluator(op, operand, instruction.type) != nullptr;
}

}  // namespace

std::string to_string(const Function& function) {
  std::string text;
  int depth = 0;
  for (Id id = 0; id < function.code.size(); ++id) {
    const Instruction& instruction = function.code[id];
    if (closes_region(instruction.op)) depth = std::max(0, depth - 1);
    text += fmt::format("{:{}}{} = {} {}({})", "", 2 * depth, id, name_of(instruction.type),
                        info(instruction.op).name, fmt::join(instruction.inputs(), ", "));
    if (instruction.op == Op::literal) {
      text += " " + format_number(instruction.type, instruction.bits());
    } else if (instruction.op <= Op::load) {
      text += fmt::format(" slot {}", instruction.slot());
    }
    text += '\n';
    if (opens_region(instruction.op)) ++depth;
  }
  return text + fmt::format("return {}\n", fmt::join(function.results.view(), ", "));
}

void verify(const Function& function) {
  const auto check = [&](bool holds, Id id) {
    if (holds) return;
    throw std::logic_error(
        fmt::format("streamfuse built invalid IR, at {} in:\n{}", id, to_string(function)));
  };
  std::vector<bool> visible(function.code.size());
  const auto all_visible = [&](std::span<const Id> ids) {
    return std::ranges::all_of(ids, [&](Id id) { return id < visible.size() && visible[id]; });
  };
  std::vector<Id> open;
  for (Id id = 0; id < function.code.size(); ++id) {
    const Instruction& instruction = function.code[id];
    check(all_visible(instruction.inputs()) && is_well_typed(function, instruction), id);
    visible[id] = true;
    if (opens_region(instruction.op)) open.push_back(id);
    if (closes_region(instruction.op) || instruction.op == Op::exit_unless) {
      check(
          !open.empty() && (function.code[open.back()].op == Op::begin_if) == (instruction.op == Op::end_if),
          id);
    }
    if (closes_region(instruction.op)) {
      std::fill(visible.begin() + open.back(), visible.begin() + id + 1, false);
      open.pop_back();
    }
  }
  check(open.empty() && all_visible(function.results), static_cast<Id>(function.code.size()));
}

}  // namespace streamfuse::ir
