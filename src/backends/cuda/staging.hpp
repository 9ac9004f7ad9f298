#pragma once

#include <array>
#include <cstddef>
#include <mutex>

#include "backends/cuda/context.hpp"

namespace streamfuse::cuda {

/// Copies between pageable memory and the device through a ring of pinned buffers. All host threads
/// fill or empty one buffer while the others are on the link; the driver would use a single thread.
class StagingRing {
 public:
  void upload(const Context::Scope& scope, Address to, const char* host, std::size_t bytes);
  void download(const Context::Scope& scope, char* host, Address from, std::size_t bytes);

 private:
  struct Slot {
    void* memory = nullptr;
    CUevent_st* idle = nullptr;  ///< Recorded after the slot's last copy.
  };

  /// Pins the slot's memory on first use, which is slow.
  Slot& slot(const Context::Scope& scope, std::size_t turn);

  std::mutex mutex_;
  std::array<Slot, 3> slots_;
  std::size_t next_upload_ = 0;
};

}  // namespace streamfuse::cuda
