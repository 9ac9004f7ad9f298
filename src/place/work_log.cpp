#include "place/work_log.hpp"

#include <utility>

#include "plan/work.hpp"

namespace streamfuse {

namespace {

thread_local std::vector<WorkLog::Entry>* innermost = nullptr;

}  // namespace

constinit std::atomic<int> place::open_logs = 0;

WorkLog::WorkLog() : outer_(std::exchange(innermost, &entries_)) { ++place::open_logs; }

WorkLog::~WorkLog() {
  innermost = outer_;
  --place::open_logs;
}

void place::log(const Task& task, std::int64_t kept, runtime::Device& device) {
  if (innermost == nullptr) return;
  Work work = task.work();
  if (task.launch != nullptr && task.launch->kernel.filters) {
    const double guessed = plan::kept_share * static_cast<double>(task.launch->size);
    work.bytes +=
        (static_cast<double>(kept) - guessed) * static_cast<double>(itemsize(task.launch->kernel.outputs));
  }
  innermost->push_back({work, Device(&device)});
}

}  // namespace streamfuse
