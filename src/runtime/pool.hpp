#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

namespace streamfuse::runtime {

class Pool;

/// Memory on one device, which goes back to its pool. With no pool, it belongs to the user.
struct ReturnToPool {
  Pool* pool = nullptr;
  std::size_t bytes = 0;
  void operator()(void* handle) const noexcept;
};
using Buffer = std::unique_ptr<void, ReturnToPool>;

/// Keeps freed buffers for reuse: fresh host memory costs page faults, and fresh device memory a
/// synchronising driver call. Reuse needs no waiting, because a device works in order.
class Pool {
 public:
  struct Source {
    std::string name;
    std::size_t largest_buffer = 0;
    std::size_t capacity = 0;
    std::size_t idle_limit = 0;
    /// Null if there is no room.
    std::function<void*(std::size_t bytes)> acquire;
    /// It must not throw.
    std::function<void(void* handle)> release;
    /// Gives exact sizes and keeps nothing, so that a memory checker sees every overrun.
    bool exact = false;
    /// Frees some buffer that is not needed now. False if there is none.
    std::function<bool()> evict{};
  };

  explicit Pool(Source source) : source_(std::move(source)) {}

  Buffer allocate(std::size_t bytes);

 private:
  friend ReturnToPool;
  struct Idle {
    void* handle;
    std::size_t bytes;
  };

  Buffer try_allocate(std::size_t bytes);
  void* take(std::size_t bytes);
  void give_back(void* handle, std::size_t bytes);
  void trim(std::size_t bytes_to_keep, std::size_t count_to_keep);

  Source source_;
  std::mutex mutex_;
  std::deque<Idle> idle_;  ///< Oldest first.
  std::size_t idle_bytes_ = 0;
  std::size_t live_bytes_ = 0;
};

}  // namespace streamfuse::runtime
