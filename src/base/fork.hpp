// Staying usable in the child of a fork(), which has only the thread that called it.
#pragma once

#include <atomic>
#include <mutex>
#include <shared_mutex>

namespace streamfuse {

/// How many forks lie between the process that loaded the library and this one.
int fork_depth();

/// The one lock that is taken before any other, and that a thread may take again while it holds it.
/// fork() takes it too.
class OuterLock {
 public:
  OuterLock() : is_first_(!is_held()) {
    if (is_first_) lock();
  }
  ~OuterLock() {
    if (is_first_) unlock();
  }
  OuterLock(const OuterLock&) = delete;
  OuterLock& operator=(const OuterLock&) = delete;

  /// By this thread. A thread_local would cost a call in a shared library.
  static bool is_held() { return holder.load(std::memory_order_relaxed) == __builtin_thread_pointer(); }

 private:
  static void lock();
  static void unlock();

  static std::atomic<void*> holder;
  bool is_first_;
};

/// A lock that fork() waits for, so that a child never inherits it held by a thread that is gone.
class Lock {
 public:
  explicit Lock(std::mutex& mutex);

 private:
  std::shared_lock<std::shared_mutex> no_fork_;
  std::scoped_lock<std::mutex> held_;
};

}  // namespace streamfuse
