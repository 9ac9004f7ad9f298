// Staying usable in the child of a fork(), which has only the thread that called it.
#pragma once

#include <mutex>
#include <shared_mutex>

namespace streamfuse {

/// How many forks lie between the process that loaded the library and this one.
int fork_depth();

/// A lock that fork() waits for, so that a child never inherits it held by a thread that is gone.
class Lock {
 public:
  explicit Lock(std::mutex& mutex);

 private:
  std::shared_lock<std::shared_mutex> no_fork_;
  std::scoped_lock<std::mutex> held_;
};

}  // namespace streamfuse
