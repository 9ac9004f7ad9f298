// Threads for work that mostly waits for a device, and so should not hold up the host's workers.
#pragma once

#include <functional>
#include <stop_token>

namespace streamfuse::place {

/// Calls `work(task)` for each task below `count`, all at once, with task 0 on this thread. An error or an
/// interrupt sets `stop`, and is thrown here once all have returned.
void side_by_side(std::size_t count, std::stop_source stop,
                  const std::function<void(std::size_t task)>& work);

}  // namespace streamfuse::place
