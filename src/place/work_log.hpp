#pragma once

#include <atomic>

#include "place/task.hpp"

namespace streamfuse::place {

extern std::atomic<int> open_logs;

/// On any thread. That is quicker to ask than whether this one is.
inline bool is_logging() { return open_logs.load(std::memory_order_relaxed) > 0; }

/// Adds it to this thread's WorkLog, if there is one. `kept` is how many elements a filter wrote.
void log(const Task& task, std::int64_t kept, runtime::Device& device);

}  // namespace streamfuse::place
