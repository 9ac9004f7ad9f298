// A vector quicksort for codes that fit the cache. routines.cpp includes this once for each
// instruction set.
//
// VQSort works in place and spends some hundreds of nanoseconds on each call. With a spare buffer a
// partition has no branches, so VQSort is kept for inputs that defeat the pivots.

HWY_BEFORE_NAMESPACE();
namespace streamfuse::cpu::HWY_NAMESPACE {

/// Fewer codes than this are not worth handing to two threads.
inline constexpr std::int64_t fewest_shared = 1 << 14;

/// AVX-512 moves the chosen lanes together in one instruction. Elsewhere that takes a table, which
/// allows eight lanes at most.
template <class T>
inline constexpr bool compresses = HWY_TARGET == HWY_AVX3_DL || (HWY_TARGET == HWY_AVX3 && sizeof(T) > 2);

template <class T>
using PartitionTag = hn::CappedTag<T, compresses<T> ? 64 : 8>;

/// For each mask of lanes, the order of a vector's pieces that puts those lanes last.
template <std::size_t Lanes, std::size_t Pieces>
inline constexpr auto partitions = [] {
  std::array<std::array<std::uint8_t, Pieces>, 1 << Lanes> orders{};
  for (std::size_t mask = 0; mask < orders.size(); ++mask) {
    std::size_t next = 0;
    for (std::size_t piece = 0; piece < 2 * Pieces; ++piece) {
      if (((mask >> (piece % Pieces * Lanes / Pieces)) & 1) == piece / Pieces) {
        orders[mask][next++] = piece % Pieces;
      }
    }
  }
  return orders;
}();

/// The vector with the `high` lanes last. Highway 1.0's Compress is not used: GCC copies its tables to
/// the stack in each call, and on Zen its zeroing form waits for the register's last value.
template <class T>
HWY_INLINE auto parted(hn::Vec<PartitionTag<T>> codes, hn::Mask<PartitionTag<T>> high) {
  const PartitionTag<T> tag;
  if constexpr (compresses<T>) {
#if HWY_TARGET <= HWY_AVX3
    const auto compress = [&](auto rest, auto mask) HWY_ATTR {
      if constexpr (sizeof(T) == 2) {
        rest.raw = _mm512_mask_compress_epi16(rest.raw, mask.raw, codes.raw);
      } else if constexpr (sizeof(T) == 4) {
        rest.raw = _mm512_mask_compress_epi32(rest.raw, mask.raw, codes.raw);
      } else {
        rest.raw = _mm512_mask_compress_epi64(rest.raw, mask.raw, codes.raw);
      }
      return rest;
    };
    return compress(hn::Reverse(tag, compress(codes, high)), hn::Not(high));
#endif
  } else {
    std::array<std::uint8_t, 8> mask{};
    hn::StoreMaskBits(tag, high, mask.data());
    constexpr std::size_t lanes = hn::MaxLanes(tag);
    if constexpr (sizeof(codes) == 16) {
      const hn::Repartition<std::uint8_t, PartitionTag<T>> bytes;
      return hn::BitCast(
          tag, hn::TableLookupBytes(codes, hn::LoadU(bytes, partitions<lanes, 16>[mask[0]].data())));
    } else {
      const hn::Repartition<std::uint32_t, PartitionTag<T>> words;
      const hn::Rebind<std::uint8_t, decltype(words)> bytes;
      const auto order = hn::PromoteTo(words, hn::LoadU(bytes, partitions<lanes, 8>[mask[0]].data()));
      return hn::BitCast(tag,
                         hn::TableLookupLanes(hn::BitCast(words, codes), hn::IndicesFromVec(words, order)));
    }
  }
}

/// Copies the codes up to `pivot` to the front of `to` and the others to its back, and counts the former.
template <class T>
std::int64_t partition(const T* from, T* to, std::int64_t count, T pivot) {
  const PartitionTag<T> tag;
  constexpr std::int64_t lanes = hn::MaxLanes(tag);
  const auto pivots = hn::Set(tag, pivot);

  // The odd ones go first. The gap is then whole vectors, and a store's spare lanes fall inside it.
  const std::int64_t odd = count % lanes;
  const auto first = hn::LoadU(tag, from);
  const auto is_high = hn::And(hn::FirstN(tag, odd), hn::Gt(first, pivots));
  const auto odd_ones = parted<T>(first, is_high);
  hn::StoreU(odd_ones, tag, to);
  hn::StoreU(odd_ones, tag, to + count - lanes);
  T* back = to + count - hn::CountTrue(tag, is_high);
  T* front = to + odd - hn::CountTrue(tag, is_high);

  const auto put = [&](auto codes) HWY_ATTR {
    const auto high = hn::Gt(codes, pivots);
    const std::int64_t highs = hn::CountTrue(tag, high);
    const auto both = parted<T>(codes, high);
    hn::StoreU(both, tag, front);
    hn::StoreU(both, tag, back - lanes);
    front += lanes - highs;
    back -= highs;
  };
  // A load may have to wait for the addresses of the stores before it, so eight go ahead of theirs.
  const T* next = from + odd;
  for (; from + count - next >= 8 * lanes; next += 8 * lanes) {
    hn::Vec<decltype(tag)> some[8];  // NOLINT(modernize-avoid-c-arrays)

#pragma GCC unroll 8
    for (std::int64_t index = 0; index < 8; ++index) some[index] = hn::LoadU(tag, next + (index * lanes));
#pragma GCC unroll 8
    for (std::int64_t index = 0; index < 8; ++index) put(some[index]);
  }
  for (; next != from + count; next += lanes) put(hn::LoadU(tag, next));
  return front - to;
}

/// Sorted, the medians of the lanes of three vectors.
template <class T>
std::array<T, HWY_LANES(T)> sample(const T* codes, std::int64_t count) {
  const hn::ScalableTag<T> tag;
  const auto a = hn::LoadU(tag, codes + (count / 8));
  const auto b = hn::LoadU(tag, codes + (count / 2));
  const auto c = hn::LoadU(tag, codes + count - (count / 8) - HWY_LANES(T));
  std::array<T, HWY_LANES(T)> medians;
  hn::StoreU(hn::Max(hn::Min(a, b), hn::Min(hn::Max(a, b), c)), tag, medians.data());
  sort_by_network<T, 1>(medians.data(), medians.data(), medians.size());
  return medians;
}

template <class T>
bool are_all(const T* codes, std::int64_t count, T value) {
  T difference = 0;
  for (std::int64_t index = 0; index < count; ++index) difference |= codes[index] ^ value;
  return difference == 0;
}

template <class T>
struct Quicksort {
  T* result;
  std::int64_t length;
  Range wanted;
  bool shares;

  /// Codes that are known to be from `low` to `high`, and seem to be spread evenly there if `is_even`.
  struct Piece {
    Range places;
    T low = 0;
    T high = std::numeric_limits<T>::max();
    bool is_even = false;
  };

  /// The piece is in `from`, and `other` is free there. One of the two is `result`.
  void sort(T* from, T* other, Piece piece, int depth_left) const {
    for (; piece.places.overlaps(wanted); std::swap(from, other)) {
      const auto [first, end] = piece.places;
      const T* const codes = from + first;
      const std::int64_t count = end - first;
      if (count <= network_size<T>) {
        // The next bucket or row arrives while the network works in registers.
        if (!shares) prefetch(result + length + first, count * sizeof(T));
        return sort_by_network(codes, result + first, count);
      }
      if (--depth_left < 0) return sort_by_library(codes, result + first, count);
      const std::optional<T> pivot = choose_pivot(codes, piece);
      if (!pivot) return fill(piece.places, *codes);

      const std::int64_t lows = partition(codes, other + first, count, *pivot);
      const double expected =
          static_cast<double>(*pivot - piece.low) / static_cast<double>(piece.high - piece.low);
      const bool is_even = std::abs((expected * count) - lows) < std::min(lows, count - lows) / 4;
      const std::array halves{Piece{{first, first + lows}, piece.low, *pivot, is_even},
                              Piece{{first + lows, end}, static_cast<T>(*pivot + 1), piece.high, is_even}};
      if (shares && std::min(lows, count - lows) >= fewest_shared / 2) {
        return runtime::run_tasks(2, [&](std::int64_t half) { sort(other, from, halves[half], depth_left); });
      }
      if (lows < count) sort(other, from, halves[1], depth_left);
      if (lows == 0) return;
      piece = halves[0];
    }
  }

  /// Below the piece's `high`, or nothing if its codes are all the same.
  static std::optional<T> choose_pivot(const T* codes, const Piece& piece) {
    if (piece.low == piece.high) return std::nullopt;
    if (piece.is_even) {
      // This costs no sample, and can aim for parts that nearly fill a network.
      const auto leaves = static_cast<std::uint32_t>(
          std::min<std::int64_t>(piece.places.size() / (network_size<T> * 7 / 8) + 1, 1 << 30));
      return piece.low + (static_cast<T>(piece.high - piece.low) / leaves * (leaves / 2));
    }
    const auto samples = sample(codes, piece.places.size());
    const T median = samples[(samples.size() - 1) / 2];
    if (samples.front() == samples.back() && are_all(codes, piece.places.size(), median)) return std::nullopt;
    return median == piece.high ? median - 1 : median;
  }

  void fill(Range places, T code) const {
    T* const first = result + places.first;
    for (std::int64_t index = 0; index < places.size(); ++index) first[index] = code;
  }
};

template <class T>
void sort_rows(T* codes, T* spare, std::int64_t rows, std::int64_t length, Range wanted, bool shares) {
  for (T* row = codes; row != codes + (rows * length); row += length) {
    if (length <= network_size<T>) {
      sort_by_network(row, row, length);
    } else {
      Quicksort<T>{row, length, wanted, shares}.sort(row, spare, {{0, length}},
                                                     3 * std::bit_width(static_cast<Bits>(length)));
    }
  }
}

}  // namespace streamfuse::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
