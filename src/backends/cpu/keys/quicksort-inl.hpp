// A vector quicksort for codes that fit the cache. routines.cpp includes this once for each
// instruction set.
//
// VQSort works in place and spends some hundreds of nanoseconds on each call. With a spare buffer a
// partition has no branches, so VQSort is kept for inputs that defeat the pivots.

HWY_BEFORE_NAMESPACE();
namespace streamfuse::cpu::HWY_NAMESPACE {

/// Copies the codes up to `pivot` to the front of `to` and the others to its back, and counts the former.
template <class T>
std::int64_t partition(const T* from, T* to, std::int64_t count, T pivot) {
  const hn::ScalableTag<T> tag;
  constexpr std::int64_t lanes = HWY_LANES(T);
  const auto pivots = hn::Set(tag, pivot);

  // The odd ones go first. The gap is then whole vectors, and a store's spare lanes fall inside it.
  const std::int64_t odd = count % lanes;
  const auto first = hn::LoadU(tag, from);
  const auto is_high = hn::And(hn::FirstN(tag, odd), hn::Gt(first, pivots));
  hn::StoreU(hn::Compress(first, hn::AndNot(is_high, hn::FirstN(tag, odd))), tag, to);
  hn::StoreU(hn::Reverse(tag, hn::Compress(first, is_high)), tag, to + count - lanes);
  T* back = to + count - hn::CountTrue(tag, is_high);
  T* front = to + odd - hn::CountTrue(tag, is_high);

#pragma GCC unroll 2
  for (const T* next = from + odd; next != from + count; next += lanes) {
    const auto codes = hn::LoadU(tag, next);
    const auto high = hn::Gt(codes, pivots);
    const std::int64_t highs = hn::CountTrue(tag, high);
    const auto parted = hn::CompressNot(codes, high);
    hn::StoreU(parted, tag, front);
    if constexpr (hn::CompressIsPartition<T>::value) {
      hn::StoreU(parted, tag, back - lanes);
    } else {
      hn::BlendedStore(hn::Compress(codes, high), hn::FirstN(tag, highs), tag, back - highs);
    }
    front += lanes - highs;
    back -= highs;
  }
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
  Range wanted;

  /// The codes are at `places` in `from`, and `other` is free there. One of the two is `result`.
  void sort(T* from, T* other, Range places, int depth_left) const {
    while (places.overlaps(wanted)) {
      const T* const codes = from + places.first;
      const std::int64_t count = places.size();
      if (count <= network_size<T>) return sort_by_network(codes, result + places.first, count);
      if (--depth_left < 0) return sort_by_library(codes, result + places.first, count);

      const auto samples = sample(codes, count);
      const T pivot = samples[(samples.size() - 1) / 2];
      if (samples.front() == samples.back() && are_all(codes, count, pivot)) return fill(places, pivot);
      std::int64_t middle = places.first + partition(codes, other + places.first, count, pivot);
      if (middle < places.end) {
        sort(other, from, {middle, places.end}, depth_left);
      } else {
        // The pivot is the highest, so this parts its copies from the rest.
        middle = places.first + partition(codes, other + places.first, count, static_cast<T>(pivot - 1));
        fill({middle, places.end}, pivot);
      }
      places.end = middle;
      std::swap(from, other);
    }
  }

  void fill(Range places, T code) const {
    T* const first = result + places.first;
    for (std::int64_t index = 0; index < places.size(); ++index) first[index] = code;
  }
};

template <class T>
void sort_rows(T* codes, T* spare, std::int64_t rows, std::int64_t length, Range wanted) {
  for (T* row = codes; row != codes + (rows * length); row += length) {
    if (length <= network_size<T>) {
      sort_by_network(row, row, length);
    } else {
      Quicksort<T>{row, wanted}.sort(row, spare, {0, length}, 2 * std::bit_width(static_cast<Bits>(length)));
    }
  }
}

}  // namespace streamfuse::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
