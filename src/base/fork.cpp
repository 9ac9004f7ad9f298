#include "base/fork.hpp"

#include <pthread.h>

#include <memory>

namespace streamfuse {

namespace {

// glibc's shared locks favour readers, so a thread may nest them while fork() is waiting.
constinit std::shared_mutex gate;
constinit std::mutex outer;
constinit int depth = 0;

void before_fork() {
  outer.lock();
  gate.lock();
}

void after_fork_in_parent() {
  gate.unlock();
  outer.unlock();
}

void after_fork_in_child() {
  // The lock knows its writer by thread id, which has changed, so it cannot be unlocked.
  std::construct_at(&gate);
  outer.unlock();
  ++depth;
}

[[gnu::constructor]] void watch_forks() {
  pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

}  // namespace

int fork_depth() { return depth; }

constinit std::atomic<void*> OuterLock::holder = nullptr;

void OuterLock::lock() {
  outer.lock();
  holder.store(__builtin_thread_pointer(), std::memory_order_relaxed);
}

void OuterLock::unlock() {
  holder.store(nullptr, std::memory_order_relaxed);
  outer.unlock();
}

/// The outer lock keeps fork() out already.
Lock::Lock(std::mutex& mutex)
    : no_fork_(OuterLock::is_held() ? std::shared_lock<std::shared_mutex>() : std::shared_lock(gate)),
      held_(mutex) {}

}  // namespace streamfuse
