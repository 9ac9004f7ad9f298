#include "ir/lower.hpp"

#include <cmath>
#include <optional>

#include "ir/expr.hpp"
#include "ir/polynomials.hpp"
#include "ir/simplify.hpp"
#include "ir/verify.hpp"

namespace streamfuse::ir {

namespace {

Expr divide_integers(Op op, const Expr& a, const Expr& b, const Lowering& lowering) {
  const Expr by_zero = b.equals(0);
  const Expr by_minus_one = is_signed(b.type()) ? b.equals(-1) : by_zero;
  const Expr divisor = b.unless(by_zero | by_minus_one, 1);
  const bool as_floats = lowering.divide_integers_as_floats && size_of(a.type()) <= 4 &&
                         b.builder.function().code[b.id].op != Op::literal;
  const Expr quotient =
      as_floats ? (a.cast(Type::float64) / divisor.cast(Type::float64)).cast(a.type()) : a / divisor;
  if (op == Op::remainder) return as_floats ? a - (quotient * divisor) : a.apply(op, divisor);
  return quotient.unless(by_minus_one, a.like(0) - a).unless(by_zero, 0);
}

Expr shift(Op op, const Expr& value, const Expr& count) {
  const int most = bit_width(value.type()) - 1;
  const Expr oversized = count.cast(unsigned_like(count.type())) > most;
  if (op == Op::shift_right && is_signed(value.type())) return value >> count.unless(oversized, most);
  return value.apply(op, count & most).unless(oversized, 0);
}

Expr saturate(const Expr& value, Type to) {
  const double limit = std::ldexp(1.0, bit_width(to) - (is_signed(to) ? 1 : 0));
  const double floor = is_signed(to) ? -limit : 0.0;
  const Expr inside = value.where((value > floor) & (value < limit), 0).cast(to);
  return inside.unless(value <= floor, inside.with_bits(lowest_of(to)))
      .unless(value >= limit, inside.with_bits(highest_of(to)));
}

/// The two choices differ only for a NaN or for zeros, and there their bits' union is right.
Expr float_min(const Expr& a, const Expr& b) {
  const Type bits = unsigned_like(a.type());
  return (a.where(a < b, b).bit_cast(bits) | b.where(b < a, a).bit_cast(bits)).bit_cast(a.type());
}

Expr widened(Op op, const Expr& a, const Expr& b) {
  const Expr wide = a.cast(Type::float64);
  return (op == Op::sqrt ? wide.apply(op) : wide / b.cast(Type::float64)).cast(a.type());
}

std::optional<Expr> lower_instruction(Builder& builder, const Instruction& instruction,
                                      const Lowering& lowering) {
  const Op op = instruction.op;
  const Type type = instruction.type;
  const Expr a{builder, instruction.operands[0]};
  const Expr b{builder, instruction.operands[1]};
  if (type == Type::float32 && lowering.widen_float32_division && (op == Op::divide || op == Op::sqrt)) {
    return widened(op, a, b);
  }
  if (lowering.polynomials && is_math_function(op)) return polynomial(op, a, b);
  switch (op) {
    case Op::cast:
      if (type == Type::boolean) return a.apply(Op::not_equal, 0);
      if (is_float(a.type()) && !is_float(type)) return saturate(a, type);
      break;
    case Op::negate:
      if (!is_float(type)) return a.like(0) - a;
      break;
    case Op::divide:
    case Op::remainder:
      if (!is_float(type)) return divide_integers(op, a, b, lowering);
      break;
    case Op::shift_left:
    case Op::shift_right: return shift(op, a, b);
    case Op::min:
    case Op::max:
      if (type == Type::boolean) return op == Op::min ? a & b : a | b;
      if (is_float(type)) return op == Op::min ? float_min(a, b) : -float_min(-a, -b);
      break;
    default: break;
  }
  return std::nullopt;
}

}  // namespace

Kernel lower(Kernel kernel, const Lowering& lowering) {
  for (Function* function : kernel.functions()) {
    *function =
        simplify(rewrite(simplify(*function), [&](Builder& builder, const Instruction& instruction, Id) {
          const auto lowered = lower_instruction(builder, instruction, lowering);
          return lowered ? lowered->id : builder.add(instruction);
        }));
    verify(*function);
  }
  return kernel;
}

}  // namespace streamfuse::ir
