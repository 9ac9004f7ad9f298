#include "backends/cpu/vector_math.hpp"

#include <cstddef>
#include <optional>

#include "backends/cpu/frame.hpp"

namespace streamfuse::cpu {

using ir::Op;

namespace {

std::string_view accuracy(Op op) {
  switch (op) {
    case Op::fmod: return "";
    case Op::hypot: return "u05";
    case Op::erfc: return "u15";
    case Op::atan:
    case Op::cbrt:
    case Op::sinh:
    case Op::cosh:
    case Op::tanh: return "u35";
    default: return "u10";
  }
}

/// Past these sizes of argument (for fmod, of quotient) SLEEF's manual promises nothing.
std::optional<double> domain_limit(Op op, Type type) {
  const bool single = type == Type::float32;
  switch (op) {
    case Op::sinh:
    case Op::cosh: return single ? 88 : 709;
    case Op::asinh:
    case Op::acosh: return single ? 1e19 : 1e154;
    case Op::log1p:
    case Op::fmod: return single ? 1e37 : 1e299;
    default: return std::nullopt;
  }
}

/// The lanes that the host must compute again, if there can be any.
std::optional<Value> doubtful_lanes(Code& code, Op op, const Values& arguments, const Value& result) {
  const auto exceeds = [&](const Value& value, double limit) {
    return code.binary("fcmp ogt", code.intrinsic("fabs", {value}), literal(value.type, limit, value.lanes));
  };
  // SLEEF 3.5 overflows a little before the largest double.
  if (result.type == Type::float64 && (op == Op::exp || op == Op::expm1 || op == Op::pow)) {
    return exceeds(result, std::numeric_limits<double>::max());
  }
  const auto limit = domain_limit(op, result.type);
  if (!limit) return std::nullopt;
  return exceeds(op == Op::fmod ? code.binary("fdiv", arguments[0], arguments[1]) : arguments[0], *limit);
}

Value call_sleef(Code& code, Op op, const Values& arguments, int native_lanes) {
  const Type type = arguments.front().type;
  const std::string vector = type_name(type, native_lanes);
  const std::string name =
      fmt::format("Sleef_{}{}{}_{}{}", ir::info(op).name, type == Type::float32 ? 'f' : 'd', native_lanes,
                  accuracy(op), code.isa().sleef_suffix);
  code.declare(fmt::format("declare {} @{}({}) nounwind willreturn memory(none)", vector, name,
                           fmt::join(std::vector(arguments.size(), vector), ", ")));
  Values results;
  for (int first = 0; first < arguments.front().lanes; first += native_lanes) {
    Values pieces;
    for (const Value& argument : arguments) pieces.push_back(code.slice(argument, first, native_lanes));
    results.push_back(
        {code.assign("call {} @{}({})", vector, name, fmt::join(pieces, ", ")), type, native_lanes});
  }
  return code.concatenate(results);
}

Value call_host(Code& code, Op op, const Values& arguments) {
  const Value& a = arguments.front();
  const Pointer first = code.stack_memory(a.lanes * sizeof(Bits));
  const Pointer second = code.stack_memory(a.lanes * sizeof(Bits));
  code.store(first, code.to_bits(a));
  code.store(second, code.to_bits(arguments.back()));
  code.line("call void {}(i64 {}, i64 {}, ptr {}, ptr {}, i64 {})",
            code.frame_pointer(offsetof(Frame, evaluate)), static_cast<int>(op), static_cast<int>(a.type),
            first, second, a.lanes);
  return code.from_bits(code.load(first, Type::uint64, a.lanes), a.type);
}

}  // namespace

Value call_math(Code& code, Op op, Values arguments) {
  const Type type = arguments.front().type;
  const int native_lanes = code.isa().lanes * 32 / bit_width(type);
  if (arguments.front().lanes == 1) {
    for (Value& argument : arguments) argument = code.broadcast(argument, native_lanes);
    return code.extract(call_math(code, op, arguments), literal(Type::int32, 0));
  }
  Value result = call_sleef(code, op, arguments, native_lanes);
  const auto doubtful = doubtful_lanes(code, op, arguments, result);
  if (!doubtful) return result;
  const Variable mended = code.variable(result);
  code.when(
      code.any(*doubtful),
      [&] { code.set(mended, code.select(*doubtful, call_host(code, op, arguments), result)); }, true);
  return code.get(mended);
}

void evaluate_on_host(std::int64_t op, std::int64_t type, Bits* a, const Bits* b, std::int64_t count) {
  ir::evaluator(static_cast<Op>(op), static_cast<Type>(type), static_cast<Type>(type))(a, b, b, a, count);
}

}  // namespace streamfuse::cpu
