#pragma once

#include <array>
#include <cstdint>

namespace streamfuse::gpu {

/// A stable sort of unsigned integers of 4 or 8 bytes by some of their bits, for a vendor's library. The
/// elements start in the first buffer of each pair, and end in either.
struct LibrarySort {
  std::array<void*, 2> keys;
  std::array<void*, 2> payload;
  int key_bytes;
  int payload_bytes;  ///< 0, 4 or 8.
  int first_bit;
  int end_bit;
  std::int64_t size;
};

}  // namespace streamfuse::gpu
