#include "backends/cpu/keys/routines.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <optional>
#include <utility>

#include "backends/cpu/isa.hpp"
#include "runtime/workers.hpp"

// Highway includes this file again for each instruction set. The rest get plain loops, and VQSort.
#define HWY_WANT_AVX3_DL
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/keys/routines.cpp"
#include <hwy/foreach_target.h>
// It must come after foreach_target.h.
#include <hwy/highway.h>

namespace streamfuse::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
void sort_by_library(const T* from, T* to, std::int64_t count) {
  thread_local const hwy::Sorter sorter;
  std::memmove(to, from, count * sizeof(T));
  sorter(to, count, hwy::SortAscending());
}

}  // namespace
}  // namespace streamfuse::cpu::HWY_NAMESPACE

#if HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128
#include "backends/cpu/keys/network-inl.hpp"
#include "backends/cpu/keys/quicksort-inl.hpp"
#endif

HWY_BEFORE_NAMESPACE();
namespace streamfuse::cpu::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
template <class T>
void sort_rows(T* codes, T* /*spare*/, std::int64_t rows, std::int64_t length, Range /*wanted*/,
               bool /*shares*/) {
  for (T* row = codes; row != codes + (rows * length); row += length) sort_by_library(row, row, length);
}

template <class T>
void merge_two(std::span<const T> left, std::span<const T> right, T* to) {
  std::ranges::merge(left, right, to);
}
#else
template <class T>
void merge_two(std::span<const T> left, std::span<const T> right, T* to) {
  Network<T, 4>::merge(left, right, to);
}
#endif

template <class T>
bool encode(const T* __restrict keys, T* __restrict codes, std::int64_t count, Coding<T> coding) {
  T least_from_zero = std::numeric_limits<T>::max();
  for (std::int64_t index = 0; index < count; ++index) {
    codes[index] = coding.encode(keys[index]);
    least_from_zero = std::min<T>(least_from_zero, keys[index] ^ ~coding.magnitude);
  }
  return coding.is_float && least_from_zero == 0;
}

template <class T>
void decode(T* codes, std::int64_t count, Coding<T> coding) {
  for (std::int64_t index = 0; index < count; ++index) codes[index] = coding.decode(codes[index]);
}

/// Of the codes, or, `AsRanks`, of the ranks. Only floats need the latter, which cost more.
template <bool AsRanks, class T>
Survey<T> survey_of(const T* keys, std::int64_t count, Coding<T> coding, T origin) {
  const auto rank_of = [=](T key) HWY_ATTR { return AsRanks ? coding.rank(key) : coding.encode(key); };
  T least = std::numeric_limits<T>::max();
  T most = 0;
  T varying = 0;
  T least_from_zero = least;
  for (std::int64_t index = 0; index < count; ++index) {
    const T rank = rank_of(keys[index]);
    least = std::min(least, rank);
    most = std::max(most, rank);
    varying |= rank ^ origin;
    least_from_zero = std::min<T>(least_from_zero, keys[index] ^ ~coding.magnitude);
  }
  bool never_falls = true;
  bool always_falls = least != most;
  constexpr std::int64_t stretch = 128;
  for (std::int64_t first = 1; first < count && least != most && (never_falls || always_falls);
       first += stretch) {
    const std::int64_t end = std::min(count, first + stretch);
    T falls = 0;
    for (std::int64_t index = first; index < end; ++index) {
      falls += rank_of(keys[index]) < rank_of(keys[index - 1]);
    }
    never_falls = never_falls && falls == 0;
    always_falls = always_falls && std::cmp_equal(falls, end - first);
  }
  const bool has_negative_zero = coding.is_float && least_from_zero == 0;
  return {least,       most,         varying,
          never_falls, always_falls, has_negative_zero || most > coding.highest_number()};
}

template <class T>
Survey<T> survey(const T* keys, std::int64_t count, Coding<T> coding, T origin) {
  const Survey<T> of_codes = survey_of<false>(keys, count, coding, origin);
  return of_codes.is_lossy ? survey_of<true>(keys, count, coding, origin) : of_codes;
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
void tag_keys(const T* __restrict keys, MergeCode<T>* __restrict codes, std::int64_t count, Coding<T> coding,
              T least, int tag_bits, MergeCode<T> tag) {
  for (std::int64_t index = 0; index < count; ++index) {
    const MergeCode<T> excess = coding.rank(keys[index]) - least;
    codes[index] = (excess << tag_bits) | tag;
  }
}

template <class T>
void untag(const MergeCode<T>* __restrict codes, T* __restrict keys, std::int64_t count, Coding<T> coding,
           T least, int tag_bits) {
  for (std::int64_t index = 0; index < count; ++index) {
    keys[index] = coding.decode((codes[index] >> tag_bits) + least);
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
    for (std::int64_t query = 0; query < active; ++query) {
      bounds[query] = coding.rank(queries[first + query]) + counts_equal;
    }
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
  KeyRoutines<T> found{encode<T>,   decode<T>, survey<T>, {pack<T, std::uint32_t>, pack<T, std::uint64_t>},
                       nullptr,     nullptr,   nullptr,   nullptr,
                       tag_keys<T>, untag<T>,  nullptr};
  if constexpr (sizeof(T) >= 2) {
    found.classify = classify<T>;
    found.sort_rows = sort_rows<T>;
    found.sort_in_place = [](T* codes, std::int64_t count) { sort_by_library(codes, codes, count); };
  }
  if constexpr (sizeof(T) >= 4) {
    found.search = search<T>;
    found.merge = merge_two<T>;
  }
  return found;
}

const AllKeyRoutines* routines_here() {
  static constexpr AllKeyRoutines all{routines_for<std::uint8_t>(), routines_for<std::uint16_t>(),
                                      routines_for<std::uint32_t>(), routines_for<std::uint64_t>()};
  return &all;
}

}  // namespace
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
