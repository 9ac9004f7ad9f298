// Sorting host memory on a GPU, through buffers that are kept from one sort to the next.
#pragma once

#include <array>
#include <mutex>

#include "runtime/device.hpp"

namespace streamfuse::place {

/// The width of a sorted payload or position, or 0 if there is none.
inline std::size_t carried_bytes(const runtime::KeySort& sort) {
  return sort.sorted_payload != nullptr ? sort.payload_bytes : 0;
}

/// One for each thread. Those that share a `turn` sort one at a time, while the others copy.
class StagedSort {
 public:
  StagedSort(runtime::Device& device, std::mutex& turn) : device_(device), turn_(turn) {}

  void run(const runtime::KeySort& on_host);

 private:
  struct Slot {
    runtime::Buffer buffer;
    std::size_t bytes = 0;
  };

  runtime::Device& device_;
  std::mutex& turn_;
  std::array<Slot, 5> slots_;  ///< One for each handle of a sort.
};

}  // namespace streamfuse::place
