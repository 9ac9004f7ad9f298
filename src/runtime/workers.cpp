#include "runtime/workers.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <exception>
#include <mutex>
#include <streamfuse/scope.hpp>

#include "base/fail.hpp"
#include "base/fork.hpp"
#include "base/numbers.hpp"
#include "base/settings.hpp"

namespace streamfuse::runtime {

namespace {

thread_local InterruptCheck interrupt_check = nullptr;

/// They share TBB's threads.
struct Arenas {
  static constexpr int most_copying_callers = 32;

  /// A caller that finds it full waits until a worker has finished all its tasks.
  tbb::task_arena work{worker_count()};
  /// It has a place for each caller, who does whatever no worker is free to.
  tbb::task_arena copies{worker_count() - 1 + most_copying_callers, most_copying_callers};
};
using Arena = tbb::task_arena Arenas::*;

/// Null in a process forked from one that had started it: its threads are gone there.
tbb::task_arena* start(Arena arena) {
  static std::mutex mutex;
  static Arenas* started = nullptr;
  static int owner = 0;
  const Lock lock(mutex);
  if (started == nullptr) {
    if (worker_count() > tbb::info::default_concurrency()) {
      [[maybe_unused]] static const auto* const permission =
          new tbb::global_control(tbb::global_control::max_allowed_parallelism, worker_count());
    }
    started = new Arenas;
    owner = fork_depth();
  }
  return owner == fork_depth() ? &(started->*arena) : nullptr;
}

/// The earliest task that has thrown.
struct Failure {
  explicit Failure(std::int64_t none) : task(none) {}

  void attempt(const std::function<void(std::int64_t)>& work, std::int64_t next, TaskOrder order) {
    try {
      work(next);
      check_interrupt();
    } catch (const Error& error) {
      // An interrupt also stops the earlier tasks.
      note(error.kind() == ErrorKind::interrupted && order == TaskOrder::any ? -1 : next);
    } catch (...) {
      note(next);
    }
  }

  void note(std::int64_t failed) {
    const std::scoped_lock lock(mutex);
    if (failed > task) return;
    thrown = std::current_exception();
    task = failed;
  }

  std::mutex mutex;
  std::atomic<std::int64_t> task;
  std::exception_ptr thrown;
};

void run_tasks_in(Arena arena, std::int64_t count, const std::function<void(std::int64_t task)>& work,
                  TaskOrder order) {
  const auto workers = static_cast<int>(std::min<std::int64_t>(count, worker_count()));
  tbb::task_arena* threads = workers > 1 ? start(arena) : nullptr;
  if (threads == nullptr) {
    for (std::int64_t task = 0; task < count; ++task) {
      if (task > 0) check_interrupt();
      work(task);
    }
    return;
  }

  // A thread starts on the same share each time, which may still be in its cache, and then helps.
  struct alignas(64) Share {
    std::atomic<std::int64_t> taken = 0;
  };
  std::vector<Share> shares(order == TaskOrder::rising ? 1 : workers);
  const std::int64_t share_size = divide_up(count, std::ssize(shares));
  Failure failure(count);
  const auto take_share = [&](std::size_t share) {
    const std::int64_t first = share * share_size;
    // A task that has been taken is run, since a later one may be waiting for it.
    while (first + shares[share].taken < failure.task) {
      const std::int64_t task = first + shares[share].taken++;
      if (task >= std::min(first + share_size, count)) return;
      failure.attempt(work, task, order);
    }
  };
  const auto take_tasks = [&](int /*worker*/) {
    const std::size_t own = tbb::this_task_arena::current_thread_index();
    for (std::size_t turn = 0; turn < shares.size(); ++turn) take_share((own + turn) % shares.size());
  };
  threads->execute([&] { tbb::parallel_for(0, workers, take_tasks, tbb::simple_partitioner()); });
  if (failure.thrown) std::rethrow_exception(failure.thrown);
}

void copy_in(Arena arena, void* to, const void* from, std::size_t bytes) {
  const InterruptScope whole(nullptr);
  const auto total = static_cast<std::int64_t>(bytes);
  const std::int64_t piece =
      std::max<std::int64_t>(256 << 10, round_up(divide_up(total, worker_count()), 4096));
  const auto copy_piece = [&](std::int64_t task) {
    const std::int64_t first = task * piece;
    std::memcpy(static_cast<char*>(to) + first, static_cast<const char*>(from) + first,
                std::min(piece, total - first));
  };
  run_tasks_in(arena, divide_up(total, piece), copy_piece, TaskOrder::any);
}

}  // namespace

int worker_count() {
  static const auto count = static_cast<int>(settings().threads.value_or(tbb::info::default_concurrency()));
  return count;
}

void run_tasks(std::int64_t count, const std::function<void(std::int64_t task)>& work, TaskOrder order) {
  run_tasks_in(&Arenas::work, count, work, order);
}

InterruptCheck exchange_interrupt_check(InterruptCheck check) {
  return std::exchange(interrupt_check, check);
}

void check_interrupt() {
  if (interrupt_check != nullptr && interrupt_check()) {
    fail(ErrorKind::interrupted, "the work was interrupted");
  }
}

void copy_in_parallel(void* to, const void* from, std::size_t bytes) {
  copy_in(&Arenas::work, to, from, bytes);
}

void copy_aside(void* to, const void* from, std::size_t bytes) { copy_in(&Arenas::copies, to, from, bytes); }

}  // namespace streamfuse::runtime
