// Kernels for irregular work, such as following edges: scalar code with loops, stores and atomics. Nothing
// checks an index, and nothing orders the rows, so what they compute must not depend on that order.
#pragma once

#include <functional>

#include "array/state.hpp"

namespace streamfuse::detail {

using ir::Expr;

/// It is written once, by calling its members, and then run any number of times. Its arrays are stored, have
/// plain numbers and one dimension, and are used by nothing else while it writes them.
class Irregular {
 public:
  /// Each row is run by a team. That is one thread on a CPU, and elsewhere up to this many, a power of two.
  struct Team {
    int size = 1;
    /// Whether it may use `barrier`, and `across` inside loops. Its atomics then hold only within the team.
    bool synchronizes = false;
  };

  Irregular(Device device, Team team);
  Irregular(const Irregular&) = delete;
  Irregular& operator=(const Irregular&) = delete;

  void run(std::int64_t rows, std::int64_t steps_for_each);

  Expr row() { return {builder_, 0}; }
  Expr team_size() { return {builder_, builder_.add({.op = Op::team_size, .type = int64})}; }
  Expr literal(Type type, Number auto value) { return {builder_, builder_.literal(type, value)}; }
  /// Whatever the number is at each run. It must outlive this.
  Expr argument(const std::int64_t& number);
  Expr argument(const std::int64_t&&) = delete;

  struct Variable {
    Expr get() const { return slot.apply(Op::read); }
    void set(const Expr& value) const { slot.apply(Op::write, value); }
    void add(const Expr& value) const { set(get() + value.cast(slot.type())); }

    Expr slot;
  };
  static Variable variable(const Expr& start) { return {start.apply(Op::variable)}; }

  void when(const Expr& condition, const std::function<void()>& body);
  /// Until the body calls `exit_unless` with a false condition, which it must do outside any inner region.
  void repeat(const std::function<void()>& body);
  static void exit_unless(const Expr& condition) { condition.apply(Op::exit_unless); }
  /// Every member takes every int64 from `first` up to `end`.
  void count(const Expr& first, const Expr& end, const std::function<void(const Expr&)>& body);
  /// The members share them out. Outside such a loop, only the first member's effects happen.
  void spread(const Expr& first, const Expr& end, const std::function<void(const Expr&)>& body);
  /// The members' values combined, by add, or by an integer min or max.
  Expr across(const Expr& own, Op op);
  /// The members wait for each other, and then see each other's writes.
  void barrier() { builder_.apply(Op::barrier); }

  /// Of an array that this kernel does not write.
  Expr read(const Array& array, const Expr& index) { return load(Op::load, array, index); }
  /// A hint that it will be read soon. The index may be past the end.
  void prefetch(const Array& array, const Expr& index) { load(Op::prefetch, array, index); }
  /// Of an array that this kernel writes.
  Expr latest(const Array& array, const Expr& index) { return load(Op::load_latest, array, index); }
  void write(const Array& array, const Expr& index, const Expr& value) {
    change(Op::store, array, index, value);
  }

  /// These return the element as it was. They see its bits as unsigned, which keeps the order of numbers
  /// that are not negative, and makes -1 the greatest. Only `fetch_min` takes 64 bits.
  Expr fetch_min(const Array& array, const Expr& index, const Expr& value) {
    return change(Op::fetch_min, array, index, value);
  }
  Expr fetch_max(const Array& array, const Expr& index, const Expr& value) {
    return change(Op::fetch_max, array, index, value);
  }
  Expr fetch_add(const Array& array, const Expr& index, const Expr& value) {
    return change(Op::fetch_add, array, index, value);
  }
  Expr fetch_or(const Array& array, const Expr& index, const Expr& value) {
    return change(Op::fetch_or, array, index, value);
  }

  /// To a queue of uint32, laid out as ir::Queue says. A kernel has one at most.
  void append(const Array& queue, const Expr& item);

 private:
  struct Use {
    Shared<runtime::Data> data;
    bool is_written = false;
  };

  std::uint32_t slot_of(const Array& array, bool is_written);
  void loop(const Expr& first, const Expr& end, bool is_spread, const std::function<void(const Expr&)>& body);
  Expr load(Op op, const Array& array, const Expr& index);
  Expr change(Op op, const Array& array, const Expr& index, const Expr& value);

  runtime::Leases leases_;
  ir::Kernel kernel_;
  ir::Builder builder_{kernel_.body};
  std::vector<Use> uses_;
  std::vector<const std::int64_t*> arguments_;
  List<void*> handles_;
};

}  // namespace streamfuse::detail
