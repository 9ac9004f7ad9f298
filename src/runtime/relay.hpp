#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>

#include "runtime/device.hpp"

namespace streamfuse::runtime {

/// Hands the running total from each block of a scan to the next. Whoever arrives adds in the later
/// blocks that are waiting, so a thread that has lost its core while it waits holds nobody up.
class Relay {
 public:
  struct Total {
    std::int64_t count = 0;
    List<Bits> fold;
  };

  explicit Relay(const Launch& launch)
      : interpreter_(launch.kernel, launch.tables), total_{0, launch.kernel.fold.identity} {}

  /// Adds a block's total, and replaces it by that of all the blocks before. False if one failed.
  bool pass(std::int64_t block, Total& total);
  void abandon(std::int64_t block);

  const Total& total() const { return total_; }

 private:
  struct Arrival {
    std::int64_t block;
    Total* total;
  };

  /// The fold of some consecutive blocks, and that of all up to their end.
  struct Run {
    List<Bits> own;
    List<Bits> so_far;
  };

  List<Bits> fold_in(List<Bits> run);
  void add(Total& next);
  void add_waiting();

  ir::Interpreter interpreter_;
  std::mutex mutex_;
  std::condition_variable changed_;
  List<Arrival> waiting_;
  std::atomic<std::int64_t> turn_ = 0;
  std::int64_t first_failure_ = size_limit;
  Total total_;
  List<Run, 2> runs_;
};

}  // namespace streamfuse::runtime
