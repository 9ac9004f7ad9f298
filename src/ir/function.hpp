// The IR: a flat list of scalar instructions, with regions marked by begin and end instructions.
//
// Values are in SSA form and are visible only inside the region that made them. Whatever crosses a
// region's edge goes through a variable, so there are no phi nodes.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>

#include "base/list.hpp"
#include "base/share.hpp"
#include "ir/ops.hpp"

namespace streamfuse::runtime {
class Data;
class Device;
}  // namespace streamfuse::runtime

namespace streamfuse::ir {

/// An instruction's position, which also names its value.
using Id = std::uint32_t;
using Ids = List<Id>;

enum class FaultKind : std::uint8_t { none, bad_index, negative_count };

/// The first `arity` operands are Ids. The rest depend on the op:
///
///     parameter                        -, -, position
///     literal                          -, low half, high half
///     constant, argument               -, -, slot in Captures::constants
///     load, load_latest, prefetch      element index, word of the element, slot in Captures::tables
///     variable / read / write          start / variable / variable, value
///     store, fetch_min and the like    word index, value, slot in Captures::tables
///     append                           uint32 item, -, slot of a Queue
///     begin_count                      first, end, whether it is spread
///     across                           value, -, the op that combines it
///     begin_if, exit_unless            condition
///     require                          condition, offending value, its limit
///
/// begin_count is a loop's index, and end_loop closes it. Its bounds are the same for a whole team
/// (see Source::rows), whose members share out a spread loop's steps and all run any other's.
/// `across` combines the members' values, by add, multiply, or an integer min or max, outside any region.
/// A fetch is atomic, works on unsigned words, and gives the old one. On the host only scalar rows have them.
/// load_latest is never shared or moved, since the kernel writes its table.
///
/// A constant may be baked into compiled code; an argument never is.
struct Instruction {
  Op op = Op::literal;
  Type type = Type::boolean;
  FaultKind fault = FaultKind::none;
  std::uint8_t padding = 0;
  std::array<std::uint32_t, 3> operands{};

  static Instruction literal(Type type, Bits bits) {
    return {.type = type, .operands = {0, static_cast<Id>(bits), static_cast<Id>(bits >> 32)}};
  }

  std::span<const Id> inputs() const { return std::span(operands).first(info(op).arity); }
  Bits bits() const { return operands[1] | (Bits{operands[2]} << 32); }
  std::uint32_t word() const { return operands[1]; }
  std::uint32_t slot() const { return operands[2]; }
  bool is_spread() const { return op == Op::begin_count && operands[2] != 0; }
  Op combiner() const { return static_cast<Op>(operands[2]); }

  auto operator<=>(const Instruction&) const = default;
};

constexpr bool opens_region(Op op) {
  return op == Op::begin_if || op == Op::begin_loop || op == Op::begin_count;
}
constexpr bool is_fetch(Op op) { return op >= Op::fetch_min && op <= Op::fetch_or; }
constexpr bool is_store(Op op) { return op == Op::store || is_fetch(op); }
constexpr bool has_effect(Op op) {
  return is_store(op) || (op >= Op::append && op <= Op::barrier) || op == Op::require;
}
constexpr bool closes_region(Op op) { return op == Op::end_if || op == Op::end_loop; }

struct Function {
  List<Instruction, 24> code;  ///< The parameters come first.
  Ids results;
  Id parameter_count = 0;
  bool may_fail = false;
  bool has_loop = false;

  Type type(Id id) const { return code[id].type; }

  /// The type that a pure instruction works on, which for a comparison or a cast is not its own.
  Type operand_type(const Instruction& instruction) const { return type(instruction.inputs().back()); }

  /// Whether running it on an element that was rejected, or is past the end, can do no harm.
  bool is_harmless() const { return !may_fail && !has_loop; }

  bool uses(Id id) const;

  /// A rough count of vector instructions, guessing at loops' lengths.
  std::int64_t cost() const;

  /// The end of the region that `id` opens or lies in.
  Id region_end(Id id) const;
};

/// How a kernel sees a buffer: each element is `width` words.
struct Port {
  Type word = Type::uint8;
  std::uint32_t width = 1;

  std::size_t itemsize() const { return size_of(word) * width; }
};

struct Table {
  Shared<runtime::Data> data;
  Port port;
  runtime::Device* named_device = nullptr;  ///< Where the user put it, if anywhere.
};

/// What code takes from its surroundings. None of it is part of the code's identity.
struct Captures {
  List<Bits> constants;
  List<Table, 1> tables;
};

/// A traced lambda.
struct Closure {
  Function function;
  Captures captures;
  bool fast_math = false;
};

/// Throws the error for a `require` that failed.
[[noreturn]] void raise_fault(FaultKind kind, std::int64_t value, std::int64_t limit);

}  // namespace streamfuse::ir
