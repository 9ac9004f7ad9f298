// What the planner of array kernels is asked, and what it answers.
#pragma once

#include <set>
#include <variant>

#include "ir/kernel.hpp"
#include "plan/value.hpp"

namespace streamfuse::plan {

/// A View that does not keep its value alive.
struct Reading : Window {
  Value* value = nullptr;

  Reading() = default;
  Reading(const View& view) : Window(view), value(view.value.get()) {}
  explicit Reading(Value& all_of) : Window(all_of.whole()), value(&all_of) {}
};

/// All its windows have the request's shape.
struct Assignment {
  Reading from;
  /// A stored value to change, or `from` itself to evaluate it. None for a flat kernel's results.
  std::optional<Reading> to{};
  /// How many elements to move each destination along its value.
  std::optional<Reading> offsets{};

  bool evaluates() const { return to && to->value == from.value; }
};

enum class Form : std::uint8_t { best, flat, flat_if_fast };

/// Whatever the planner reads, of this or of a Value, must be in a Signature.
struct Request {
  Extents shape;
  Device device;
  List<Assignment, 1> assignments;
  Form form = Form::best;
  /// The pending value that will take a flat kernel's results, if there is one.
  const Value* consumer = nullptr;
  /// A reduce, whose fold is to accumulate what is assigned along the last axis.
  const Value* running = nullptr;
  bool keeps_largest = false;
  bool in_order = false;
  /// Whether a flat kernel may take whole buffers as its inputs, besides looking them up.
  bool takes_inputs = true;
  /// Pending values to plan for as if they were stored.
  const std::set<const Value*>* assumed = nullptr;
};

/// A value that should be stored before the request is planned again.
struct Prerequisite {
  Value* value;
  std::string_view reason;
};

struct Fused {
  std::vector<Value*> values;  ///< Those pending ones that it computes, operands first.
  std::int64_t bytes_read = 0;
  /// Those whose bits depend on the device, and that another kernel has computed or still may.
  List<Value*, 2> inexact;
  /// The values that the tables in these slots are to hold.
  List<std::pair<std::uint32_t, Value*>> tables;
  /// The values whose leaves are the constants from these slots on.
  List<std::pair<std::uint32_t, const Value*>> leaves;

  /// Where the captures of a value's function start. Its tables' data are left out, so that a step keeps no
  /// memory alive.
  struct Call {
    const Value* value;
    std::uint32_t first_constant;
    std::uint32_t first_table;
  };
  List<Call, 2> calls;
};

/// A function of the index and of the inputs' leaves.
struct Flat : Fused {
  List<Value*> inputs;
  /// For Form::flat, whose results go on into a stream.
  Shared<ir::Closure> function;
  /// For the other forms. It stores the results, or folds them as the consumer does.
  ir::Kernel kernel;
};

struct Rows : Fused {
  ir::Kernel kernel;
  std::int64_t count = 1;
  std::int64_t row_size = 1;
  /// The values that it evaluates. Each needs a new buffer.
  List<Value*> results;
  /// If over 1, the results are reduces, and that many arrays of partial totals are stored instead.
  std::int64_t parts = 1;
};

/// Nothing for Form::flat_if_fast, if it would not be.
using Step = std::variant<std::monostate, Prerequisite, Flat, Rows>;

/// The next step towards the request, whose shape has elements. It touches no device.
Step plan_step(const Request& request);

/// A reduce over this many elements or fewer is unrolled.
inline constexpr std::int64_t most_unrolled = 4;

}  // namespace streamfuse::plan
