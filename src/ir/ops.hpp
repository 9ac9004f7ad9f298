// The op table: all that the library knows about each operation, in one row.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <streamfuse/detail/op.hpp>
#include <string_view>

#include "base/numbers.hpp"

namespace streamfuse::ir {

using detail::Op;

/// An op's meaning: applies it to `count` lanes. Operands past its arity are not read.
using Evaluator = void (*)(const Bits* a, const Bits* b, const Bits* c, Bits* out, std::size_t count);

inline constexpr std::size_t type_count = static_cast<std::size_t>(Type::float64) + 1;

struct OpInfo {
  Op op;
  std::string_view name;
  int arity;
  /// Roughly, vector instructions.
  int cost = 0;
  /// An infix operator in the GPU dialect. With none, it is a call by name.
  std::string_view c_operator{};
  /// For signed, unsigned and float operands: an instruction, or an intrinsic after '@'. With none,
  /// it is a call to the vector math library.
  std::array<std::string_view, 3> llvm{};
  /// By operand type; null for the types that the op does not take.
  std::array<Evaluator, type_count> evaluators{};
};

const OpInfo& info(Op op);

constexpr bool is_pure(Op op) { return op >= Op::cast; }
constexpr bool is_comparison(Op op) { return op >= Op::equal && op <= Op::less_equal; }
constexpr bool is_math_function(Op op) { return op >= Op::fmod; }

/// For a pure op; null if the types do not suit it. For select, `operand` is the choices' type.
Evaluator evaluator(Op op, Type operand, Type result);

/// For an op that is associative and commutative, the operand that changes nothing.
std::optional<Bits> identity_of(Op op, Type type);

Bits evaluate(Op op, Type operand, Type result, Bits a, Bits b = 0, Bits c = 0);

}  // namespace streamfuse::ir
