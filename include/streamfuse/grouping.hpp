// Runs, segments, groups and bins. All run at once.
#pragma once

#include <streamfuse/sorting.hpp>

namespace streamfuse {

struct Prod {};
struct Mean {};

/// How a group's values combine: `sf::Sum{}`, `sf::Prod{}`, `sf::Min{}`, `sf::Max{}`, `sf::Count{}`,
/// `sf::Mean{}`, or what sf::reducer gives.
struct Reducer {
  enum class Kind : std::uint8_t { sum, prod, min, max, count, mean, traced };

  Reducer(Sum /*tag*/) : kind(Kind::sum) {}
  Reducer(Prod /*tag*/) : kind(Kind::prod) {}
  Reducer(Min /*tag*/) : kind(Kind::min) {}
  Reducer(Max /*tag*/) : kind(Kind::max) {}
  Reducer(Count /*tag*/) : kind(Kind::count) {}
  Reducer(Mean /*tag*/) : kind(Kind::mean) {}
  Reducer(DType type, std::span<const detail::Scalar> start, detail::Closure function)
      : kind(Kind::traced),
        dtype(std::move(type)),
        initial(start.begin(), start.end()),
        combine(std::move(function)) {}

  Kind kind;
  DType dtype = boolean;
  std::vector<detail::Scalar> initial;
  detail::Closure combine;
};

/// initial∘x0∘x1∘... in each group, for an associative operator on T.
template <class T, class F>
Reducer reducer(const T& initial, F&& combine) {
  return {dtype_of<T>(), detail::flatten(initial), detail::trace_operator<T>(combine)};
}

// The Array API's four. The values ascend, and each NaN is a value of its own.
struct Counted {
  Array values;
  Array counts;
};
struct Inverted {
  Array values;
  Array inverse_indices;
};
struct Unique {
  Array values;
  Array indices;  ///< Of each value's first occurrence, in row-major order.
  Array inverse_indices;
  Array counts;
};
Array unique_values(const Array& x);
Counted unique_counts(const Array& x);
Inverted unique_inverse(const Array& x);
Unique unique_all(const Array& x);

// A run is equal neighbours in one dimension. Here, NaNs equal each other.
Counted run_length_encode(const Array& x);
/// Where each run starts, and then the length: the runs as segments.
Array run_offsets(const Array& x);
/// One result for each run of keys.
Keyed reduce_by_key(const Array& keys, const Array& values, const Reducer& how = Sum{});
Array scan_by_key(const Array& keys, const Array& values, const Reducer& how = Sum{});
Array exclusive_scan_by_key(const Array& keys, const Array& values, const Reducer& how = Sum{});

/// Segment i is from offsets[i] up to offsets[i + 1]. An empty one gives the operator's identity, the
/// initial value, or NaN for the mean.
Array reduce_segments(const Array& values, const Array& offsets, const Reducer& how = Sum{});
Array scan_segments(const Array& values, const Array& offsets, const Reducer& how = Sum{});
Array exclusive_scan_segments(const Array& values, const Array& offsets, const Reducer& how = Sum{});

/// For keys in any order: each key once, ascending, and its values combined in their order.
Keyed group_by(const Array& keys, const Array& values, const Reducer& how = Sum{});

/// A copy of `target` in which each value has been combined, in order, into the element at its index.
/// A traced reducer's initial value is not used.
Array scatter_reduce(const Array& target, const Array& indices, const Array& values,
                     const Reducer& how = Sum{});

/// How often each integer from 0 up occurs, or the float64 sum of its weights.
Array bincount(const Array& x, const std::optional<Array>& weights = {}, std::int64_t least_length = 0);

struct Interval {
  double low;
  double high;
};
struct Histogram {
  Array counts;
  Array edges;
};
/// Equal bins over `range`, or from the least element to the greatest. As in NumPy, a bin has its lower
/// edge, the last has both, and other elements are left out.
Histogram histogram(const Array& x, std::int64_t bins = 10, std::optional<Interval> range = {},
                    const std::optional<Array>& weights = {});
/// Between rising edges.
Histogram histogram(const Array& x, const Array& edges, const std::optional<Array>& weights = {});

}  // namespace streamfuse
