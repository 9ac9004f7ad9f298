#include "backends/cpu/keys/routines.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "backends/cpu/isa.hpp"

// Highway includes this file again for each instruction set. The rest get plain loops, and VQSort.
#define HWY_WANT_AVX3_DL
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/keys/routines.cpp"
#include <hwy/foreach_target.h>
// It must come after foreach_target.h.
#include <hwy/highway.h>

namespace streamfuse::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
void sort_by_library(const T* from, T* to, std::int64_t count) {
  thread_local const hwy::Sorter sorter;
  std::memmove(to, from, count * sizeof(T));
  sorter(to, count, hwy::SortAscending());
}

}  // namespace streamfuse::cpu::HWY_NAMESPACE

#if HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128
#include "backends/cpu/keys/network-inl.hpp"
#include "backends/cpu/keys/quicksort-inl.hpp"
#endif

HWY_BEFORE_NAMESPACE();
namespace streamfuse::cpu::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
template <class T>
void sort_rows(T* codes, T* /*spare*/, std::int64_t rows, std::int64_t length, Range /*wanted*/) {
  for (T* row = codes; row != codes + (rows * length); row += length) sort_by_library(row, row, length);
}
#endif

template <class T>
void encode(const T* __restrict keys, T* __restrict codes, std::int64_t count, Coding<T> coding) {
  for (std::int64_t index = 0; index < count; ++index) codes[index] = coding.encode(keys[index]);
}

template <class T>
void decode(T* codes, std::int64_t count, Coding<T> coding) {
  for (std::int64_t index = 0; index < count; ++index) codes[index] = coding.decode(codes[index]);
}

template <bool IsFloat, class T>
HWY_INLINE T rank_of(T key, const Coding<T>& coding) {
  return IsFloat ? coding.rank(key) : key ^ coding.flip;
}

template <bool IsFloat, class T>
Survey<T> survey_of(const T* keys, std::int64_t count, Coding<T> coding, T origin) {
  T least = std::numeric_limits<T>::max();
  T most = 0;
  T varying = 0;
  T lost = 0;
  T negative_zeros = 0;
  for (std::int64_t index = 0; index < count; ++index) {
    const T rank = rank_of<IsFloat>(keys[index], coding);
    least = rank < least ? rank : least;
    most = rank > most ? rank : most;
    varying |= rank ^ origin;
    if constexpr (IsFloat) {
      lost |= rank ^ coding.encode(keys[index]);
      negative_zeros |= keys[index] == static_cast<T>(~coding.magnitude) ? 1 : 0;
    }
  }
  T falls = 0;
  constexpr std::int64_t stretch = 128;
  for (std::int64_t first = 1; first < count && falls == 0 && least != most; first += stretch) {
    for (std::int64_t index = first; index < std::min(count, first + stretch); ++index) {
      falls |= rank_of<IsFloat>(keys[index], coding) < rank_of<IsFloat>(keys[index - 1], coding) ? 1 : 0;
    }
  }
  return {least, most, varying, falls == 0, lost != 0, negative_zeros != 0};
}

template <class T>
Survey<T> survey(const T* keys, std::int64_t count, Coding<T> coding, T origin) {
  return (coding.is_float ? survey_of<true, T> : survey_of<false, T>)(keys, count, coding, origin);
}

template <class T, class Packed>
void pack(const T* __restrict keys, Packed* __restrict packed, std::int64_t first, std::int64_t count,
          Coding<T> coding, T least, int shift, int position_bits) {
  auto position = static_cast<Packed>(first);
  for (std::int64_t index = 0; index < count; ++index, ++position) {
    const T excess = coding.rank(keys[first + index]) - least;
    packed[index] = (static_cast<Packed>(excess >> shift) << position_bits) | position;
  }
}

template <class T>
void classify(const T* __restrict codes, std::uint16_t* __restrict cells, std::int64_t count, T low,
              int shift, std::uint16_t last) {
  const T highest = last - 1;
  for (std::int64_t index = 0; index < count; ++index) {
    const T digit = static_cast<T>(codes[index] - low) >> shift;
    cells[index] = codes[index] < low ? 0 : 1 + (digit < highest ? digit : highest);
  }
}

/// How many of a node's ranks are below this one.
template <class T>
HWY_INLINE std::int64_t count_below(const T* node, T rank) {
  const hn::CappedTag<T, node_size> tag;
  std::int64_t count = 0;
  for (std::size_t first = 0; first < node_size; first += hn::MaxLanes(tag)) {
    count += hn::CountTrue(tag, hn::Lt(hn::LoadU(tag, node + first), hn::Set(tag, rank)));
  }
  return count;
}

template <class T>
HWY_INLINE void prefetch_node(const T* node) {
  for (std::size_t first = 0; first < node_size; first += 64 / sizeof(T)) __builtin_prefetch(node + first);
}

/// A batch of queries descends together, so that each one's next node arrives while the others work.
template <class T>
void search(const Tree<T>& tree, const T* queries, std::int64_t* results, std::int64_t count,
            bool counts_equal) {
  constexpr std::int64_t batch = 64;
  const Coding<T> coding = tree.coding;
  const T* const keys = tree.keys.data();
  const std::int64_t size = std::ssize(tree.keys);
  for (std::int64_t first = 0; first < count; first += batch) {
    const std::int64_t active = std::min(batch, count - first);
    std::array<T, batch> bounds;
    std::array<std::int64_t, batch> places{};
    for (std::int64_t query = 0; query < active; ++query)
      bounds[query] = coding.rank(queries[first + query]) + counts_equal;
    for (std::size_t depth = 0; depth < tree.levels.size(); ++depth) {
      const T* const level = tree.levels[depth];
      const T* const next = depth + 1 < tree.levels.size() ? tree.levels[depth + 1] : keys;
      for (std::int64_t query = 0; query < active; ++query) {
        places[query] = node_size * (places[query] + count_below(level + places[query], bounds[query]));
        prefetch_node(next + places[query]);
      }
    }
    for (std::int64_t query = 0; query < active; ++query) {
      const std::int64_t start = std::min(places[query], size - node_size);
      std::array<T, node_size> node;
#pragma GCC unroll 1
      for (std::int64_t key = 0; key < node_size; ++key) node[key] = coding.rank(keys[start + key]);
      // One past the highest rank has wrapped round to 0.
      results[first + query] =
          counts_equal && bounds[query] == 0 ? size : start + count_below(node.data(), bounds[query]);
    }
  }
}

template <class T>
constexpr KeyRoutines<T> routines_for() {
  KeyRoutines<T> found{encode<T>, decode<T>, survey<T>, {pack<T, std::uint32_t>, pack<T, std::uint64_t>},
                       nullptr,   nullptr,   nullptr};
  if constexpr (sizeof(T) >= 2) {
    found.classify = classify<T>;
    found.sort_rows = sort_rows<T>;
  }
  if constexpr (sizeof(T) >= 4) found.search = search<T>;
  return found;
}

const AllKeyRoutines* routines_here() {
  static constexpr AllKeyRoutines all{routines_for<std::uint8_t>(), routines_for<std::uint16_t>(),
                                      routines_for<std::uint32_t>(), routines_for<std::uint64_t>()};
  return &all;
}

}  // namespace streamfuse::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace streamfuse::cpu {

HWY_EXPORT(routines_here);

const AllKeyRoutines& all_key_routines() {
  static const AllKeyRoutines* const chosen = [] {
    if (host_isa().kind == IsaKind::avx2) hwy::DisableTargets(HWY_AVX3_DL | HWY_AVX3);
    if (host_isa().kind == IsaKind::sse2) hwy::DisableTargets(HWY_AVX3_DL | HWY_AVX3 | HWY_AVX2);
    return HWY_DYNAMIC_DISPATCH(routines_here)();
  }();
  return *chosen;
}

}  // namespace streamfuse::cpu
#endif
