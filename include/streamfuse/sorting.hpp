// Sorting and selecting. Every sort is stable, puts NaNs last in either direction, and takes the two zeros
// as equal. Records and complex numbers are ordered by their members in turn. All run at once.
#pragma once

#include <streamfuse/array.hpp>
#include <streamfuse/axes.hpp>
#include <streamfuse/random.hpp>
#include <streamfuse/stream.hpp>

namespace streamfuse {

struct Order {
  explicit constexpr Order(bool descends) : is_descending(descends) {}

  bool is_descending;
};
inline constexpr Order ascending(false);
inline constexpr Order descending(true);

struct Keyed {
  Array keys;
  Array values;
};

Array sort(const Array& x, OptionalAxis axis = -1, Order order = ascending);
inline Array sort(const Array& x, Order order) { return sort(x, -1, order); }
/// The int64 positions along the axis that would sort it.
Array argsort(const Array& x, OptionalAxis axis = -1, Order order = ascending);
inline Array argsort(const Array& x, Order order) { return argsort(x, -1, order); }
/// `values` has the shape of `keys`, or, for keys of one dimension, a row for each.
Keyed sort_by_key(const Array& keys, const Array& values, int axis = -1, Order order = ascending);
inline Keyed sort_by_key(const Array& keys, const Array& values, Order order) {
  return sort_by_key(keys, values, -1, order);
}

struct SortKey {
  Array values;
  Order order = ascending;
};
/// By the first key, then by the next where that ties: `sf::argsort_by({{year}, {price, sf::descending}})`.
Array argsort_by(const std::vector<SortKey>& keys, int axis = -1);

/// Segment i is from offsets[i] up to offsets[i + 1]. The offsets rise from 0 to the array's length.
Array sort_segments(const Array& x, const Array& offsets, Order order = ascending);
/// The positions count from the start of the array.
Array argsort_segments(const Array& x, const Array& offsets, Order order = ascending);
Keyed sort_segments_by_key(const Array& keys, const Array& values, const Array& offsets,
                           Order order = ascending);

struct Picked {
  Array values;
  Array indices;
};
/// The first k of what `sort` and `argsort` would give.
Picked top_k(const Array& x, std::int64_t k, int axis = -1, Order order = descending);
/// What `sort` would put at position n of the axis, which is dropped. A negative n counts from the end.
Array nth_element(const Array& x, std::int64_t n, OptionalAxis axis = -1, Order order = ascending);
/// NaN if any element is.
Array median(const Array& x, const Axes& axes = {}, bool keep = false);
/// Linear between the two nearest elements, for each q from 0 to 1. The axes of `q` come first.
Array quantile(const Array& x, const Array& q, const Axes& axes = {}, bool keep = false);

/// The length of the longest sorted start of one dimension. It stops early.
std::int64_t sorted_until(const Array& x, Order order = ascending);
bool is_sorted(const Array& x, Order order = ascending);
/// Of equal elements, those of `a` come first. Throws if either is not sorted.
Array merge(const Array& a, const Array& b, Order order = ascending);

struct Partition {
  Array elements;
  std::int64_t count;  ///< Of those at the front.
};
/// The elements whose mask is true, and then the others, each in their order.
Partition partition(const Array& x, const Array& mask);

/// 0 to `size` - 1 in a random order, which is the same on every device.
Array permutation(std::int64_t size, Random& random);
Array shuffle(const Array& x, Random& random, int axis = 0);

namespace detail {

template <class T, class F>
Closure trace_comparator(F& is_before) {
  return trace<bool, T, T>([&](auto& a, auto& b) { return is_before(a, b); });
}

Array sort_with(const Array& x, const Closure& is_before);
Array merge_with(const Array& a, const Array& b, const Closure& is_before);
std::int64_t sorted_until_with(const Array& x, const Closure& is_before);

/// `function` of each element, on the device that they are on.
template <class T, class F>
Array map_stored(const Array& elements, F& function) {
  return stream<T>(elements).on(elements.device()).map(function).to_array();
}

}  // namespace detail

/// By `key(element)`, which may be a tuple.
template <class T, class F>
Array sort_by(const Stream<T>& elements, F&& key, Order order = ascending) {
  const Array stored = elements;
  const DeviceScope scope(stored.device());
  return sort_by_key(detail::map_stored<T>(stored, key), stored, order).values;
}

/// By a merge sort, for a strict weak order `is_before(a, b)`. Sorting by a key is faster.
template <class T, class F>
Array sort_with(const Stream<T>& elements, F&& is_before) {
  return detail::sort_with(elements, detail::trace_comparator<T>(is_before));
}

template <class T, class F>
Array merge_with(const Stream<T>& a, const Stream<T>& b, F&& is_before) {
  return detail::merge_with(a, b, detail::trace_comparator<T>(is_before));
}

template <class T, class F>
std::int64_t sorted_until_with(const Stream<T>& elements, F&& is_before) {
  return detail::sorted_until_with(elements, detail::trace_comparator<T>(is_before));
}

template <class T, class F>
  requires(!std::is_convertible_v<F, Array>)
Partition partition(const Stream<T>& elements, F&& predicate) {
  const Array stored = elements;
  return partition(stored, detail::map_stored<T>(stored, predicate));
}

}  // namespace streamfuse
