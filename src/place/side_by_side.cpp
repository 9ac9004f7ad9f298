#include "place/side_by_side.hpp"

#include <chrono>
#include <future>
#include <thread>
#include <vector>

#include "runtime/workers.hpp"

namespace streamfuse::place {

void side_by_side(std::size_t count, std::stop_source stop,
                  const std::function<void(std::size_t task)>& work) {
  const auto or_stop = [&](const auto& action) {
    try {
      action();
    } catch (...) {
      stop.request_stop();
      throw;
    }
  };
  std::vector<std::jthread> threads;
  or_stop([&] {
    std::vector<std::future<void>> results;
    for (std::size_t task = 1; task < count; ++task) {
      std::packaged_task<void()> job([&, task] { or_stop([&] { work(task); }); });
      results.push_back(job.get_future());
      threads.emplace_back(std::move(job));
    }
    work(0);
    for (std::future<void>& result : results) {
      // Only this thread can see an interrupt.
      while (result.wait_for(std::chrono::milliseconds(10)) == std::future_status::timeout) {
        runtime::check_interrupt();
      }
      result.get();
    }
  });
}

}  // namespace streamfuse::place
