// The one kernel form that every back end runs: a source, a body and a sink.
#pragma once

#include "base/hash.hpp"
#include "ir/function.hpp"

namespace streamfuse::ir {

enum class Source : std::uint8_t {
  /// Element i reads element i of each input.
  indices,
  /// Input 0 holds strictly rising int64 starts, the first of them 0. Element i reads each input at
  /// its parent: the last position whose start is at most i.
  expansion,
  /// Each index is a row, which a team works on: a vector's lanes, or some of a group's threads. The
  /// body loads and stores through its tables, so the kernel has no inputs, outputs or fold.
  rows,
};

enum class RowCode : std::uint8_t {
  vector,
  /// A CPU's team is one thread. Another device's has `Kernel::spread` members, if it can.
  scalar,
  /// The same, and a team is a whole group, so it may have barriers. Atomics hold only within it.
  synchronized,
};

/// The uint32 words of a ring that kernels append to. An item's place is its position, masked, past `items`.
struct Queue {
  static constexpr std::int64_t tail = 0;
  static constexpr std::int64_t mask = 1;
  static constexpr std::int64_t items = 32;
};

/// The inputs of an expansion have this many spare elements, so that vectors may read past the end.
inline constexpr std::int64_t expansion_slack = 64;

enum class Sink : std::uint8_t {
  /// The body's values are the words of the outputs.
  store,
  /// Each kept element goes, in order, through `finish` to the next free place in the outputs.
  /// With a fold this is a scan; without, a plain compaction.
  scan,
  /// Only the fold's total is wanted.
  reduce,
};

/// A store may fold its elements into a table instead. Its outputs are then a uint32 bin, which is one
/// past the last for an element to drop, and, unless it counts, an operand.
enum class Scatter : std::uint8_t {
  none,
  count,  ///< Into int64 bins.
  add,    ///< Of int64 into int64 bins, or of floats into float64 bins that start at -0.0.
  max,    ///< Of uint32 or uint64, into bins of that type that start at 0.
};

/// An associative operator with an identity. The planner adds a flag to those that lack one, and
/// gives rejected elements the identity, so that back ends have no special cases.
struct Fold {
  Function combine;  ///< (a..., b...) -> (a∘b...)
  List<Bits> identity;
  bool commutative = false;

  std::size_t size() const { return identity.size(); }
  Type type(std::size_t index) const { return combine.type(static_cast<Id>(index)); }
};

struct Kernel {
  Source source = Source::indices;
  Sink sink = Sink::store;
  Scatter scatter = Scatter::none;
  RowCode rows = RowCode::vector;
  bool filters = false;
  bool inclusive = false;  ///< Whether the prefix that `finish` gets includes its own element.
  bool fast_math = false;
  /// For rows: about how many steps their spread loops have, as a power of four up to 1024.
  int spread = 0;
  /// For rows: whether stores must take effect in order, which only the host offers.
  bool in_order = false;
  List<Port, 4> inputs;
  List<Port, 2> outputs;
  Captures captures;

  /// (index, the inputs' words...) -> (keep if it filters, the fold's operand..., values...)
  Function body;
  Fold fold;
  /// (the fold's prefix..., the body's values...) -> (the outputs' words...)
  Function finish;

  std::span<const Id> operand() const { return body.results.view().subspan(filters ? 1 : 0, fold.size()); }
  std::span<const Id> values() const { return body.results.view().subspan((filters ? 1 : 0) + fold.size()); }

  std::array<const Function*, 3> functions() const { return {&body, &fold.combine, &finish}; }
  std::array<Function*, 3> functions() { return {&body, &fold.combine, &finish}; }

  bool may_fail() const { return body.may_fail || fold.combine.may_fail || finish.may_fail; }
  bool has_loop() const { return body.has_loop || fold.combine.has_loop || finish.has_loop; }
  std::int64_t cost() const { return body.cost() + fold.combine.cost() + finish.cost(); }

  /// Of everything but the constants' values and the tables' contents.
  Hash hash() const;
  /// Promises that only those will change, so that the hash is kept. A copy makes no such promise.
  void seal() { sealed = {hash(), this}; }

  std::pair<Hash, const Kernel*> sealed{};
};

std::size_t itemsize(std::span<const Port> ports);

}  // namespace streamfuse::ir
