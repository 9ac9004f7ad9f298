// The vector loops of sorting and searching. Highway compiles them for several
// instruction sets.
#pragma once

#include <cstdint>
#include <span>
#include <tuple>

#include "runtime/keys.hpp"

namespace streamfuse::cpu {

using runtime::Coding;

/// From `first` up to `end`.
struct Range {
  std::int64_t first;
  std::int64_t end;

  std::int64_t size() const { return end - first; }
  bool overlaps(Range other) const { return first < other.end && other.first < end; }
  Range from(std::int64_t origin) const { return {first - origin, end - origin}; }
};

/// Into the second cache. The bytes need not exist.
inline void prefetch(const void* first, std::int64_t bytes) {
  for (std::int64_t byte = 0; byte < bytes; byte += 64) {
    __builtin_prefetch(static_cast<const char*>(first) + byte, 0, 2);
  }
}

/// Of some keys' ranks.
template <class T>
struct Survey {
  T least;
  T most;
  T varying;  ///< The bits that are not the same in all.
  bool is_sorted;
  bool is_reversed;  ///< Whether each is below the one before.
  bool is_lossy;     ///< Whether there is a key that its rank does not decode to: -0.0, or a NaN.
};

/// Keys in a node of a search tree.
inline constexpr std::int64_t node_size = 16;

/// Each level, from the root down, has the rank of the last key of each full node of the next, and
/// is padded to whole nodes with the highest rank. The keys themselves come after the last.
template <class T>
struct Tree {
  std::span<const T* const> levels;
  std::span<const T> keys;  ///< At least a node of them.
  Coding<T> coding;
};

/// What keys are merged as.
template <class T>
using MergeCode = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

/// How many codes a merge may read or write beyond the end of a list.
template <class Code>
inline constexpr std::int64_t merge_padding = 256 / sizeof(Code);

template <class T>
struct KeyRoutines {
  /// Returns whether there was a -0.0.
  bool (*encode)(const T* keys, T* codes, std::int64_t count, Coding<T> coding);
  void (*decode)(T* codes, std::int64_t count, Coding<T> coding);
  /// `origin` is the rank that `varying` is relative to.
  Survey<T> (*survey)(const T* keys, std::int64_t count, Coding<T> coding, T origin);
  /// `((rank - least) >> shift) << position_bits | position`, for positions from `first` on.
  template <class Packed>
  using Pack = void (*)(const T* keys, Packed* packed, std::int64_t first, std::int64_t count,
                        Coding<T> coding, T least, int shift, int position_bits);
  std::tuple<Pack<std::uint32_t>, Pack<std::uint64_t>> pack;
  /// 0 for a code below `low`, and otherwise `1 + min((code - low) >> shift, last - 1)`.
  void (*classify)(const T* codes, std::uint16_t* cells, std::int64_t count, T low, int shift,
                   std::uint16_t last);
  /// Sorts each row of codes, or at least its wanted places, and `shares` a long one with other threads.
  /// `spare` has room for a row. Neither is for bytes.
  void (*sort_rows)(T* codes, T* spare, std::int64_t rows, std::int64_t length, Range wanted, bool shares);
  void (*sort_in_place)(T* codes, std::int64_t count);
  /// For 32 and 64 bits.
  void (*search)(const Tree<T>& tree, const T* queries, std::int64_t* results, std::int64_t count,
                 bool counts_equal);
  /// `(rank - least) << tag_bits | tag`, and the keys back from that.
  void (*tag)(const T* keys, MergeCode<T>* codes, std::int64_t count, Coding<T> coding, T least, int tag_bits,
              MergeCode<T> tag);
  void (*untag)(const MergeCode<T>* codes, T* keys, std::int64_t count, Coding<T> coding, T least,
                int tag_bits);
  /// For 32 and 64 bits. Each list is padded with the highest code.
  void (*merge)(std::span<const T> left, std::span<const T> right, T* to);
};

using AllKeyRoutines = std::tuple<KeyRoutines<std::uint8_t>, KeyRoutines<std::uint16_t>,
                                  KeyRoutines<std::uint32_t>, KeyRoutines<std::uint64_t>>;

/// For the best instruction set here, or the one that STREAMFUSE_CPU_ISA names.
const AllKeyRoutines& all_key_routines();

template <class T>
const KeyRoutines<T>& routines() {
  return std::get<KeyRoutines<T>>(all_key_routines());
}

}  // namespace streamfuse::cpu
