#include "runtime/pool.hpp"

#include <algorithm>
#include <bit>

#include "base/fail.hpp"
#include "base/fork.hpp"
#include "runtime/counters.hpp"

namespace streamfuse::runtime {

namespace {

constexpr std::size_t most_idle_buffers = 256;

/// Eight sizes to each doubling, so that similar requests share buffers.
std::size_t size_class(std::size_t bytes) {
  const std::size_t step = std::max<std::size_t>(256, std::bit_floor(bytes) / 8);
  return (bytes + step - 1) / step * step;
}

}  // namespace

void ReturnToPool::operator()(void* handle) const noexcept {
  if (pool != nullptr) pool->give_back(handle, bytes);
}

Buffer Pool::allocate(std::size_t bytes) {
  bytes = std::max<std::size_t>(bytes, 1);
  if (bytes > source_.largest_buffer) {
    fail(ErrorKind::memory, "out of memory on {}: {} bytes are needed, and its largest buffer is {}",
         source_.name, bytes, source_.largest_buffer);
  }
  do {
    if (Buffer buffer = try_allocate(bytes)) return buffer;
  } while (source_.evict && source_.evict());
  const Lock lock(mutex_);
  fail(ErrorKind::memory,
       "out of memory on {}: {} more bytes are needed, with {} of {} in use; free some arrays or work "
       "on the data in parts",
       source_.name, bytes, live_bytes_, source_.capacity);
}

Buffer Pool::try_allocate(std::size_t bytes) {
  const Lock lock(mutex_);
  const std::size_t room = std::min(source_.largest_buffer, source_.capacity - live_bytes_);
  if (!source_.exact && size_class(bytes) <= room) bytes = size_class(bytes);
  void* handle = bytes <= room ? take(bytes) : nullptr;
  if (handle == nullptr) return {};
  live_bytes_ += bytes;
  tally.add_live_bytes(static_cast<std::int64_t>(bytes));
  return {handle, {this, bytes}};
}

void* Pool::take(std::size_t bytes) {
  const auto newest =
      std::find_if(idle_.rbegin(), idle_.rend(), [&](Idle idle) { return idle.bytes == bytes; });
  if (newest != idle_.rend()) {
    void* handle = newest->handle;
    for (auto each = newest; each != idle_.rbegin(); --each) *each = *std::prev(each);
    idle_.pop_back();
    idle_bytes_ -= bytes;
    return handle;
  }
  trim(source_.capacity - live_bytes_ - bytes, most_idle_buffers);
  if (void* handle = source_.acquire(bytes)) return handle;
  trim(0, 0);
  return source_.acquire(bytes);
}

void Pool::give_back(void* handle, std::size_t bytes) {
  const Lock lock(mutex_);
  live_bytes_ -= bytes;
  tally.add_live_bytes(-static_cast<std::int64_t>(bytes));
  idle_.push_back({handle, bytes});
  idle_bytes_ += bytes;
  trim(source_.exact ? 0 : source_.idle_limit, most_idle_buffers);
}

void Pool::trim(std::size_t bytes_to_keep, std::size_t count_to_keep) {
  while (idle_bytes_ > bytes_to_keep || idle_.size() > count_to_keep) {
    source_.release(idle_.front().handle);
    idle_bytes_ -= idle_.front().bytes;
    idle_.pop_front();
  }
}

}  // namespace streamfuse::runtime
