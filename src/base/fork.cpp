#include "base/fork.hpp"

#include <pthread.h>

#include <memory>

namespace streamfuse {

namespace {

// glibc's shared locks favour readers, so a thread may nest them while fork() is waiting.
constinit std::shared_mutex gate;
constinit int depth = 0;

void after_fork_in_child() {
  // The lock knows its writer by thread id, which has changed, so it cannot be unlocked.
  std::construct_at(&gate);
  ++depth;
}

[[gnu::constructor]] void watch_forks() {
  pthread_atfork([] { gate.lock(); }, [] { gate.unlock(); }, after_fork_in_child);
}

}  // namespace

int fork_depth() { return depth; }

Lock::Lock(std::mutex& mutex) : no_fork_(gate), held_(mutex) {}

}  // namespace streamfuse
