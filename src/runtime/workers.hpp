// Host threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace streamfuse::runtime {

int worker_count();

enum class TaskOrder : std::uint8_t {
  any,
  rising,  ///< Tasks start in order, so one may wait for an earlier one.
};

/// Calls `work(task)` for each task below `count`, on all workers. Once a task throws, no later one
/// is started, and the earliest task's error is thrown here.
void run_tasks(std::int64_t count, const std::function<void(std::int64_t task)>& work,
               TaskOrder order = TaskOrder::any);

using InterruptCheck = bool (*)();
/// Sets this thread's, and returns the one before.
InterruptCheck exchange_interrupt_check(InterruptCheck check);
/// Throws if this thread's check says to stop.
void check_interrupt();

/// memcpy, on all workers if there is enough of it.
void copy_in_parallel(void* to, const void* from, std::size_t bytes);
/// The same on this thread and whichever workers are free, so that it never waits for other threads' tasks.
void copy_aside(void* to, const void* from, std::size_t bytes);

}  // namespace streamfuse::runtime
