#include "backends/gpu/emit_function.hpp"

#include <fmt/format.h>

#include <vector>

namespace streamfuse::gpu {

using ir::Id;
using ir::Instruction;
using ir::Op;

namespace {

std::string from_bits(Type type, const std::string& bits) {
  if (!is_float(type)) return fmt::format("({})({})", type_name(type), bits);
  return fmt::format("sf_{}_from_bits(({})({}))", type_name(type), type_name(unsigned_like(type)), bits);
}

std::string arithmetic(const Instruction& instruction, Type operand, const std::vector<std::string>& inputs) {
  const Op op = instruction.op;
  const std::string_view symbol = ir::info(op).c_operator;
  if (symbol.empty()) return fmt::format("{}({})", ir::info(op).name, fmt::join(inputs, ", "));
  if (inputs.size() == 1) return fmt::format("{}{}", symbol, inputs[0]);
  // Signed overflow is undefined in C, and narrow unsigned types are promoted to signed ones.
  const bool wraps = is_integer(operand) &&
                     (op == Op::add || op == Op::subtract || op == Op::multiply || op == Op::shift_left);
  const std::string_view wrapping = size_of(operand) == 8 ? "(u64)" : "(u32)";
  return fmt::format("{0}{1} {2} {0}{3}", wraps ? wrapping : "", inputs[0], symbol, inputs[1]);
}

std::string expression(const ir::Kernel& kernel, const ir::Function& function, const Instruction& instruction,
                       const std::vector<std::string>& inputs) {
  const Type type = instruction.type;
  const Type operand = inputs.empty() ? type : function.operand_type(instruction);
  switch (instruction.op) {
    case Op::literal: return literal(type, instruction.bits());
    case Op::team_size: return "SF_TEAM";
    case Op::argument: return from_bits(type, fmt::format("SF_CONSTANT({})", instruction.slot()));
    case Op::load:
      return fmt::format("launch->table{}[{} * {} + {}]", instruction.slot(), inputs[0],
                         kernel.captures.tables[instruction.slot()].port.width, instruction.word());
    case Op::load_latest:
      return fmt::format("(({}SF_GLOBAL {}*)launch->table{})[{}]",
                         kernel.rows == ir::RowCode::synchronized ? "" : "volatile ", type_name(type),
                         instruction.slot(), inputs[0]);
    case Op::variable:
    case Op::read:
    case Op::cast: return inputs[0];
    case Op::bit_cast: return from_bits(type, to_bits(operand, inputs[0]));
    case Op::select: return fmt::format("{} ? {} : {}", inputs[0], inputs[1], inputs[2]);
    case Op::min: return fmt::format("{0} < {1} ? {0} : {1}", inputs[0], inputs[1]);
    case Op::max: return fmt::format("{0} < {1} ? {1} : {0}", inputs[0], inputs[1]);
    case Op::abs: return fmt::format("fabs({})", inputs[0]);
    case Op::popcount: return fmt::format("sf_popcount({})", to_bits(type, inputs[0]));
    case Op::countl_zero:
      return fmt::format("sf_countl_zero({}) - {}", to_bits(type, inputs[0]), 64 - bit_width(type));
    default: return arithmetic(instruction, operand, inputs);
  }
}

std::string across(const ir::Kernel& kernel, const ir::Function& function, const Instruction& instruction,
                   Id id) {
  const Type type = instruction.type;
  const Instruction combine{.op = instruction.combiner(), .type = type, .operands = {id, id}};
  const std::string own = fmt::format("v{}", id);
  const std::string combined = expression(kernel, function, combine, {own, from_bits(type, "other")});
  return fmt::format("{0} {1} = v{2}; SF_ACROSS({1}, {3}, ({0})({4}))", type_name(type), own,
                     instruction.operands[0], to_bits(type, own), combined);
}

std::string statement(const ir::Kernel& kernel, const ir::Function& function, Id id, bool is_spread) {
  const Instruction& instruction = function.code[id];
  std::vector<std::string> inputs;
  for (const Id input : instruction.inputs()) inputs.push_back(fmt::format("v{}", input));
  const std::string_view acts = is_spread ? "is_live" : "is_live && sf_member() == 0";
  switch (instruction.op) {
    case Op::write: return fmt::format("{} = {};", inputs[0], inputs[1]);
    case Op::store:
      return fmt::format("if ({}) launch->table{}[{}] = {};", acts, instruction.slot(), inputs[0], inputs[1]);
    case Op::fetch_min:
    case Op::fetch_max:
    case Op::fetch_add:
    case Op::fetch_or:
      return fmt::format(
          "const {0} v{1} = {2} ? sf_atomic_{3}{4}(launch->table{5} + {6}, {7}) : 0;",
          type_name(instruction.type), id, acts, ir::info(instruction.op).name.substr(std::size("fetch")),
          size_of(instruction.type) == 8 ? "64" : "", instruction.slot(), inputs[0], inputs[1]);
    case Op::append:
      return fmt::format("if ({0}) {1}[{2} + (sf_atomic_add({1} + {3}, 1u) & {1}[{4}])] = {5};", acts,
                         fmt::format("launch->table{}", instruction.slot()), ir::Queue::items,
                         ir::Queue::tail, ir::Queue::mask, inputs[0]);
    case Op::prefetch: return "";
    case Op::barrier: return "sf_global_barrier();";
    case Op::across: return across(kernel, function, instruction, id);
    case Op::begin_count:
      return fmt::format("for (i64 v{0} = {1} + {3}; v{0} < {2}; v{0} += {4}) {{", id, inputs[0], inputs[1],
                         instruction.is_spread() ? "sf_member()" : "0",
                         instruction.is_spread() ? "SF_TEAM" : "1");
    case Op::begin_if: return fmt::format("if ({}) {{", inputs[0]);
    case Op::begin_loop: return "for (;;) {";
    case Op::exit_unless: return fmt::format("if (!{}) break;", inputs[0]);
    case Op::end_if:
    case Op::end_loop: return "}";
    case Op::require:
      return fmt::format("if (!{}) {{ sf_fail(launch, {}u, {}, {}); return result; }}", inputs[0],
                         static_cast<int>(instruction.fault), inputs[1], inputs[2]);
    default:
      return fmt::format("{0} v{1} = ({0})({2});", type_name(instruction.type), id,
                         expression(kernel, function, instruction, inputs));
  }
}

}  // namespace

std::string type_name(Type type) {
  if (is_float(type)) return fmt::format("f{}", bit_width(type));
  return fmt::format("{}{}", is_signed(type) ? 'i' : 'u', bit_width(type));
}

std::string literal(Type type, Bits bits) { return from_bits(type, fmt::format("{:#x}ul", bits)); }

std::string to_bits(Type type, const std::string& value) {
  if (is_float(type)) return fmt::format("(u64)sf_{}_to_bits({})", type_name(type), value);
  return fmt::format("(u64)({}){}", type_name(unsigned_like(type)), value);
}

std::string emit_statements(const ir::Kernel& kernel, const ir::Function& function,
                            std::span<const std::string> parameters, std::span<const std::string> results) {
  std::string text;
  Id spread_until = 0;
  for (Id id = 0; id < function.code.size(); ++id) {
    if (function.code[id].is_spread()) spread_until = function.region_end(id);
    const bool is_parameter = id < function.parameter_count;
    text += is_parameter ? fmt::format("  {} v{} = {};\n", type_name(function.type(id)), id, parameters[id])
                         : fmt::format("  {}\n", statement(kernel, function, id, id < spread_until));
  }
  for (std::size_t index = 0; index < results.size(); ++index) {
    text += fmt::format("  {} = v{};\n", results[index], function.results[index]);
  }
  return text + "  return result;\n";
}

}  // namespace streamfuse::gpu
