// Sorting and searching numbers, which each back end does in its own way.
#pragma once

#include <limits>
#include <span>
#include <type_traits>

#include "base/numbers.hpp"

namespace streamfuse::runtime {

/// Turns a number's bits into a code, an unsigned integer that rises in the wanted order. NaNs come
/// last either way. kernels/keys.cl is the same in the GPU dialect.
template <class T>
struct Coding {
  Coding() = default;
  Coding(Type type, bool descending) : is_float(streamfuse::is_float(type)) {
    const T sign = T{1} << (bit_width(type) - 1);
    magnitude = is_float ? sign - 1 : 0;
    flip = (is_float || is_signed(type) ? sign : 0) ^ (descending ? sign | (sign - 1) : 0);
    // The NaNs that would be below the first infinity wrap round to the top.
    if (is_float) bias = (Bits{1} << (type == float16 ? 10 : type == float32 ? 23 : 52)) - 1;
  }

  T encode(T bits) const { return (flip_negative(bits) ^ flip) - bias; }
  T decode(T code) const { return flip_negative(static_cast<T>(code + bias) ^ flip); }
  /// The same code for both zeros, and for all NaNs.
  T rank(T bits) const {
    const T zero_sign = is_float ? ~magnitude : 0;
    const T code = encode(bits == zero_sign ? T{0} : bits);
    return code | (code > highest_number() ? std::numeric_limits<T>::max() : T{0});
  }
  /// The codes above this are NaNs.
  T highest_number() const { return std::numeric_limits<T>::max() - (2 * bias); }

  bool is_float = false;
  T magnitude = 0;  ///< The bits that a negative float has in reverse order.
  T flip = 0;
  T bias = 0;

 private:
  T flip_negative(T bits) const {
    return bits ^
           (static_cast<T>(static_cast<std::make_signed_t<T>>(bits) >> ((8 * sizeof(T)) - 1)) & magnitude);
  }
};

/// A stable sort of each segment of the keys. Buffers are given by their handles, and do not overlap.
struct KeySort {
  Type type;  ///< Not complex.
  bool descending = false;
  std::int64_t size = 0;  ///< Never 0.
  void* keys = nullptr;
  void* sorted = nullptr;  ///< Null if only the payload is wanted.

  /// Null for positions: int64, counted from the start of a row, or of all the keys for irregular segments.
  void* payload = nullptr;
  void* sorted_payload = nullptr;  ///< Null if only the keys are wanted.
  std::size_t payload_bytes = 8;   ///< 1, 2, 4 or 8.

  std::int64_t segments = 1;
  /// The `segments` + 1 rising int64 edges, from 0 to `size`. Null for rows of one length.
  void* offsets = nullptr;
  std::int64_t longest = 0;

  /// The places of each segment that will be read. The others may be left with anything.
  std::int64_t first_wanted = 0;
  std::int64_t end_wanted = size_limit;
};

/// Keys that are in order, from `first` up to `end`.
struct SortedRun {
  std::int64_t first;
  std::int64_t end;
  std::int64_t origin = 0;  ///< Added to its payloads, for positions that count from the run's start.
};

/// A merge of runs into the start of the results. Of equal keys, an earlier run's come first. The other
/// fields are as in KeySort, except that positions are a payload like any other.
struct KeyMerge {
  Type type;
  bool descending = false;
  std::span<const SortedRun> runs;
  void* keys = nullptr;
  void* sorted = nullptr;
  void* payload = nullptr;
  void* sorted_payload = nullptr;
  std::size_t payload_bytes = 8;
  std::int64_t first_wanted = 0;
  std::int64_t end_wanted = size_limit;
};

/// For each query, as an int64, how many of the ascending keys are before it.
struct KeySearch {
  Type type;
  bool counts_equal = false;
  std::int64_t size = 0;
  void* keys = nullptr;
  std::int64_t query_count = 0;
  void* queries = nullptr;
  void* results = nullptr;
};

}  // namespace streamfuse::runtime
