#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <mutex>

#include "backends/cuda/context.hpp"

namespace streamfuse::cuda {

/// Copies between pageable memory and the device through a ring of pinned buffers. All host threads
/// fill or empty one buffer while the others are on the link; the driver would use a single thread.
class StagingRing {
 public:
  enum class Order : std::uint8_t {
    with_kernels,  ///< On the context's stream.
    aside,         ///< On a stream of its own. An upload, too, has arrived when it returns.
  };

  explicit StagingRing(Order order) : order_(order) {}

  void upload(const Context::Scope& scope, Address to, const char* host, std::size_t bytes);
  void download(const Context::Scope& scope, char* host, Address from, std::size_t bytes);

 private:
  struct Slot {
    std::mutex mutex;  ///< A download holds it until it has emptied the slot.
    void* memory = nullptr;
    CUevent_st* idle = nullptr;  ///< Recorded after the slot's last copy.
  };

  /// On first use, since pinning is slow. All of it comes first, so that no copy fails half way.
  void prepare(const Context::Scope& scope);
  void copy_on_host(void* to, const void* from, std::size_t bytes) const;
  Slot& slot(std::size_t turn) { return slots_[turn % slots_.size()]; }

  static constexpr std::size_t slot_count = 3;

  Order order_;
  /// A copy holds it only until its last chunk is on the stream, so the next leaves no gap on the link.
  std::mutex mutex_;
  CUstream_st* stream_ = nullptr;
  std::array<Slot, slot_count> slots_;
  std::size_t next_turn_ = 0;
};

}  // namespace streamfuse::cuda
