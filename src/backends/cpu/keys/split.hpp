// Sorting many codes on all threads: one pass splits them by their top digit into buckets that fit the
// cache, and each bucket is finished there.
#pragma once

#include <functional>

#include "backends/cpu/keys/routines.hpp"

namespace streamfuse::cpu {

/// Fewer bytes of codes than this are in the cache already.
inline constexpr std::int64_t fewest_split_bytes = 1 << 22;

/// Fewer codes than this are not worth a sample.
inline constexpr std::int64_t fewest_sampled = 1 << 18;

template <class T>
struct Split {
  /// Writes the codes in a range of the input. It is called several times for each, from any thread.
  std::function<void(Range range, T* codes)> read;
  /// Is given each range of the result once that is sorted, while it is still in the cache.
  std::function<void(Range range)> finish;
  T* result;
  std::int64_t size;
  Range wanted;
  bool may_copy;                     ///< Whether it may take as much memory again as the result.
  std::span<const std::byte> input;  ///< What `read` reads, to be fetched ahead.
};

/// For unsigned integers of 16, 32 and 64 bits. False, with nothing done, if a quicksort alone would be
/// quicker.
template <class T>
bool split_and_sort(const Split<T>& job);

}  // namespace streamfuse::cpu
