// Sorting many codes on all threads: one pass splits them by their top digit into buckets that fit the
// cache, and each bucket is finished there.
#pragma once

#include <functional>

#include "backends/cpu/keys/routines.hpp"

namespace streamfuse::cpu {

/// Fewer codes than this are sorted on one thread.
inline constexpr std::int64_t fewest_split = 1 << 16;

template <class T>
struct Split {
  /// Writes the codes in a range of the input. It is called several times for each, from any thread.
  std::function<void(Range range, T* codes)> read;
  /// Is given each range of the result once that is sorted, while it is still in the cache.
  std::function<void(Range range)> finish;
  T* result;
  std::int64_t size;
  Range wanted;
};

/// For unsigned integers of 16, 32 and 64 bits.
template <class T>
void split_and_sort(const Split<T>& job, int depth = 0);

}  // namespace streamfuse::cpu
