// A kernel rewritten to run on a part of its source, as if the parts before it had run.
#pragma once

#include "ir/kernel.hpp"

namespace streamfuse::plan {

/// What is new in it are arguments, so all the parts share its code.
class PartKernel {
 public:
  /// `slides` says, by slot, which tables it is given only a window of.
  PartKernel(const ir::Kernel& whole, std::span<const bool> slides);
  PartKernel(const PartKernel&) = delete;
  PartKernel& operator=(const PartKernel&) = delete;

  /// An expansion's starts count from `first`, and the first of them, which is really `first_start`, is 0.
  void start_at(std::int64_t first, std::int64_t first_start);

  /// The table's window starts at this element.
  void slide(std::size_t table, std::int64_t first);

  /// For a scan with a fold: a reduce that gives the part's total.
  const ir::Kernel& total() const { return total_; }
  /// `before` is the total of the earlier parts.
  const ir::Kernel& after(std::span<const Bits> before);

 private:
  void set(std::size_t slot, std::int64_t number);

  /// The arguments are a window's start for each table, then those of `start_at`, then those of `after`.
  std::size_t window_slots_;
  std::size_t first_slot_;
  ir::Kernel kernel_;
  ir::Kernel total_;
};

}  // namespace streamfuse::plan
