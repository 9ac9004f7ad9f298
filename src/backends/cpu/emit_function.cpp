#include "backends/cpu/emit_function.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>

#include "backends/cpu/access.hpp"
#include "backends/cpu/frame.hpp"
#include "backends/cpu/vector_math.hpp"
#include "ir/divergence.hpp"

namespace streamfuse::cpu {

using ir::Id;
using ir::Instruction;
using ir::Op;

namespace {

class FunctionEmitter {
 public:
  FunctionEmitter(Code& code, const ir::Kernel& kernel, const ir::Function& function, Values arguments,
                  Value active, Appender* appender)
      : code_(code),
        appender_(appender),
        kernel_(kernel),
        function_(function),
        values_(std::move(arguments)),
        mask_(std::move(active)) {
    std::vector<bool> parameters;
    parameters.reserve(values_.size());
    for (const Value& argument : values_) parameters.push_back(argument.lanes > 1);
    varies_ =
        mask_.lanes > 1 ? ir::find_divergence(function, parameters) : std::vector<bool>(function.code.size());
    values_.resize(function.code.size());
    progressions_.resize(function.code.size());
    if (&function == &kernel.body && varies_[0]) {
      progressions_[0] = {code.extract(values_[0], literal(Type::int32, 0)), 1};
    }
  }

  Values emit() {
    for (Id id = function_.parameter_count; id < function_.code.size(); ++id) {
      const Instruction& instruction = function_.code[id];
      if (instruction.op >= Op::write && !ir::is_pure(instruction.op)) {
        emit_effect(instruction, id);
      } else {
        values_[id] = emit_value(instruction, varies_[id] ? mask_.lanes : 1);
        if (varies_[id] && instruction.type == Type::int64) progressions_[id] = follow(instruction);
      }
    }
    Values results;
    for (const Id id : function_.results) results.push_back(code_.broadcast(values_[id], mask_.lanes));
    return results;
  }

 private:
  struct Region {
    Id opener;
    Value outer_mask;
    Label head;
    Label after;
    Variable running{};  ///< The lanes still in a loop, or a counted loop's index.
  };

  /// A variable's value is its slot's address.
  Variable variable_at(Id id) const { return {values_[id].name, values_[id].type, values_[id].lanes}; }

  Value emit_value(const Instruction& instruction, int lanes) {
    const Type type = instruction.type;
    if (instruction.op == Op::read) return code_.get(variable_at(instruction.operands[0]));
    if (instruction.op == Op::across) return emit_across(instruction);
    if (instruction.op == Op::load_latest || ir::is_fetch(instruction.op)) return emit_atomic(instruction);
    Values operands;
    for (const Id input : instruction.inputs()) operands.push_back(code_.broadcast(values_[input], lanes));
    switch (instruction.op) {
      case Op::literal: return literal_bits(type, instruction.bits());
      case Op::team_size: return literal(type, mask_.lanes);
      case Op::argument: return code_.constant(instruction.slot(), type);
      case Op::load: return load_words(code_, place(instruction), type, mask_);
      case Op::variable: return {code_.variable(operands[0]).address, type, lanes};
      case Op::cast: return code_.convert(operands[0], type);
      case Op::bit_cast: return code_.bit_cast(operands[0], type);
      case Op::select: return code_.select(operands[0], operands[1], operands[2]);
      default: return emit_arithmetic(instruction.op, std::move(operands));
    }
  }

  Value emit_arithmetic(Op op, Values operands) {
    if (ir::is_math_function(op)) return call_math(code_, op, operands);
    const Type type = operands.front().type;
    const std::string_view spelling =
        ir::info(op).llvm[is_float(type) ? 2 : static_cast<int>(!is_signed(type))];
    const bool relaxed = kernel_.fast_math && is_float(type) && !ir::is_comparison(op);
    const std::string_view flags = relaxed ? "reassoc nsz arcp contract afn" : "";
    if (spelling.starts_with('@')) {
      if (op == Op::countl_zero) operands.push_back(literal(Type::boolean, false));
      return code_.intrinsic(spelling.substr(1), operands, flags);
    }
    if (operands.size() == 1) return {code_.assign("{} {}", spelling, operands[0]), type, operands[0].lanes};
    return code_.binary(fmt::format("{} {}", spelling, flags), operands[0], operands[1]);
  }

  Pointer address_of(const Instruction& scalar) {
    return code_.offset(code_.frame_pointer(offsetof(Frame, tables), scalar.slot()),
                        values_[scalar.operands[0]], size_of(scalar.type));
  }

  /// A synchronized team is one thread here, so it needs no atomic.
  Value emit_atomic(const Instruction& instruction) {
    const Op op = instruction.op;
    const Type type = instruction.type;
    const Pointer at = address_of(instruction);
    const Value& operand = values_[instruction.operands[1]];
    const std::string_view spelling = ir::info(op).llvm.front();
    if (kernel_.rows != ir::RowCode::synchronized) {
      if (op != Op::load_latest) return code_.atomic(spelling, at, operand);
      return {code_.assign("load atomic {}, ptr {} monotonic, align {}", type_name(type), at, size_of(type)),
              type};
    }
    Value before = code_.load(at, type);
    if (op == Op::fetch_min || op == Op::fetch_max) {
      code_.store(at, code_.intrinsic(spelling, {before, operand}));
    } else if (op != Op::load_latest) {
      code_.store(at, code_.binary(spelling, before, operand));
    }
    return before;
  }

  Value emit_across(const Instruction& instruction) {
    Value value = code_.broadcast(values_[instruction.operands[0]], mask_.lanes);
    const Op op = instruction.combiner();
    for (int half = value.lanes / 2; half > 0; half /= 2) {
      const Value upper = code_.shuffle(value, value, value.lanes, [&](int lane) { return lane ^ half; });
      value = emit_arithmetic(op, {value, upper});
    }
    return code_.extract(value, literal(Type::int32, 0));
  }

  std::optional<Progression> progression(Id id) const {
    return varies_[id] ? progressions_[id] : Progression{values_[id], 0};
  }

  /// Keeps track of indices that rise evenly across the lanes, which need no gather or scatter.
  std::optional<Progression> follow(const Instruction& instruction) {
    const Op op = instruction.op;
    if (op != Op::add && op != Op::subtract && op != Op::multiply) return std::nullopt;
    const auto a = progression(instruction.operands[0]);
    const auto b = progression(instruction.operands[1]);
    if (!a || !b) return std::nullopt;
    const Value first = emit_arithmetic(op, {a->first, b->first});
    if (op != Op::multiply) {
      return Progression{first, op == Op::add ? a->step + b->step : a->step - b->step}.if_short();
    }
    const Instruction& factor = function_.code[instruction.operands[a->step == 0 ? 0 : 1]];
    if (factor.op != Op::literal) return std::nullopt;
    const auto times = std::clamp<std::int64_t>(from_bits<std::int64_t>(factor.bits()), -64, 64);
    return Progression{first, (a->step + b->step) * static_cast<int>(times)}.if_short();
  }

  Place place(const Instruction& instruction) {
    const Id index = instruction.operands[0];
    const bool is_load = instruction.op == Op::load;
    const int width = is_load ? static_cast<int>(kernel_.captures.tables[instruction.slot()].port.width) : 1;
    const auto to_word = [&](const Value& element) {
      return code_.binary("add", code_.binary("mul", element, width), is_load ? instruction.word() : 0);
    };
    const auto even = progression(index);
    return {code_.frame_pointer(offsetof(Frame, tables), instruction.slot()), to_word(values_[index]),
            even ? Progression{to_word(even->first), even->step * width}.if_short() : std::nullopt};
  }

  void emit_effect(const Instruction& instruction, Id id) {
    const Value& first = values_[instruction.operands[0]];
    switch (instruction.op) {
      case Op::write: emit_write(instruction.operands[0], values_[instruction.operands[1]]); break;
      case Op::require: emit_require(instruction); break;
      case Op::store: store_words(code_, place(instruction), values_[instruction.operands[1]], mask_); break;
      case Op::append: appender_->append(first); break;
      case Op::prefetch: code_.prefetch(address_of(instruction), 1, 0); break;
      case Op::barrier: break;
      case Op::begin_count: begin_count(instruction, id); break;
      case Op::begin_if:
        open_.push_back({id, mask_, "", code_.label()});
        narrow(first, needs_a_lane(id));
        break;
      case Op::begin_loop:
        open_.push_back({id, mask_, code_.label(), code_.label(), code_.variable(mask_)});
        code_.jump(open_.back().head);
        code_.begin(open_.back().head);
        if (varies_[id]) mask_ = code_.get(open_.back().running);
        break;
      case Op::exit_unless:
        narrow(first, true);
        code_.set(open_.back().running, mask_);
        break;
      default:
        if (const Instruction& opener = function_.code[open_.back().opener]; opener.op == Op::begin_count) {
          const Variable& index = open_.back().running;
          code_.set(index, code_.binary("add", code_.get(index), opener.is_spread() ? mask_.lanes : 1));
        }
        code_.jump(instruction.op == Op::end_loop ? open_.back().head : open_.back().after);
        code_.begin(open_.back().after);
        mask_ = open_.back().outer_mask;
        open_.pop_back();
    }
  }

  void begin_count(const Instruction& instruction, Id id) {
    const Value& end = values_[instruction.operands[1]];
    open_.push_back(
        {id, mask_, code_.label(), code_.label(), code_.variable(values_[instruction.operands[0]])});
    code_.jump(open_.back().head);
    code_.begin(open_.back().head);
    const Value index = values_[id] = code_.get(open_.back().running);
    code_.continue_if(code_.binary("icmp slt", index, end), open_.back().after);
    if (!instruction.is_spread() || mask_.lanes == 1) return;
    const int lanes = mask_.lanes;
    mask_ = code_.first_lanes(code_.binary("sub", end, index), lanes);
    values_[id] = code_.binary("add", code_.broadcast(index, lanes), lane_numbers(Type::int64, lanes));
    progressions_[id] = {index, 1};
  }

  /// Drops the lanes that fail the condition, and may leave the region if none is left.
  void narrow(const Value& condition, bool leave_if_none) {
    if (condition.lanes == 1) {
      code_.continue_if(condition, open_.back().after);
      return;
    }
    mask_ = code_.binary("and", mask_, condition);
    if (leave_if_none) code_.continue_if(code_.any(mask_), open_.back().after);
  }

  /// Whether the region is unsafe to enter with no lane, or costs more than a wrongly guessed branch.
  bool needs_a_lane(Id opener) const {
    int cost = 0;
    for (Id id = opener, end = function_.region_end(opener); id < end; ++id) {
      const Op op = function_.code[id].op;
      if (op == Op::load || op == Op::require || op == Op::begin_loop) return true;
      cost += ir::info(op).cost;
    }
    return cost > 40;
  }

  void emit_write(Id target, Value value) {
    const Variable variable = variable_at(target);
    const auto parts_ways = [&](const Region& region) {
      return region.opener > target && varies_[region.opener];
    };
    if (std::ranges::any_of(open_, parts_ways)) {
      value = code_.broadcast(value, variable.lanes);
      value = code_.select(mask_, value, code_.get(variable));
    }
    code_.set(variable, value);
  }

  void emit_require(const Instruction& instruction) {
    Value failed = code_.binary("xor", values_[instruction.operands[0]], 1);
    if (failed.lanes > 1) failed = code_.binary("and", failed, mask_);
    const auto report = [&] {
      const Value lane = code_.intrinsic("cttz", {code_.mask_bits(failed), literal(Type::boolean, false)});
      code_.set_frame_number(offsetof(Frame, fault),
                             literal(Type::int64, static_cast<int>(instruction.fault)));
      code_.set_frame_number(offsetof(Frame, fault_value),
                             code_.extract(values_[instruction.operands[1]], lane));
      code_.set_frame_number(offsetof(Frame, fault_limit),
                             code_.extract(values_[instruction.operands[2]], lane));
      code_.leave();
    };
    code_.when(code_.any(failed), report, true);
  }

  Code& code_;
  Appender* appender_;
  const ir::Kernel& kernel_;
  const ir::Function& function_;
  Values values_;
  Value mask_;
  std::vector<bool> varies_;
  std::vector<std::optional<Progression>> progressions_;
  std::vector<Region> open_;
};

}  // namespace

Values emit_function(Code& code, const ir::Kernel& kernel, const ir::Function& function,
                     const Values& arguments, const Value& active, Appender* appender) {
  return FunctionEmitter(code, kernel, function, arguments, active, appender).emit();
}

}  // namespace streamfuse::cpu
