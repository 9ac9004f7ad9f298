// Finding elements, and set operations. Orders are those of sorting.hpp. All run at once.
#pragma once

#include <streamfuse/sorting.hpp>

namespace streamfuse {

/// Where a value goes among its equals.
enum class Side : std::uint8_t { left, right };

/// For each of the values, its place in the ascending elements of `sorted`, which has one dimension.
Array searchsorted(const Array& sorted, const Array& values, Side side = Side::left);

struct Ranges {
  Array first;
  Array end;
};
/// Both sides.
Ranges equal_range(const Array& sorted, const Array& values);

/// Whether each element of `x` equals one of the `members`, which are in any order. NaN equals nothing.
Array isin(const Array& x, const Array& members);

/// The first row-major position that is not zero. It stops early, as do the next two.
std::optional<std::int64_t> find(const Array& flags);
/// The first position at which two sequences differ, or at which just one of them has ended.
std::optional<std::int64_t> mismatch(const Array& a, const Array& b);

template <class T, class F>
std::optional<std::int64_t> find_if(const Stream<T>& elements, F&& predicate) {
  const std::int64_t position =
      detail::find(detail::map(elements.pipeline(), detail::trace_stage<bool, T>(predicate)));
  return position < 0 ? std::nullopt : std::optional(position);
}

namespace detail {
Array searchsorted_with(const Array& sorted, const Array& values, const Closure& is_before, Side side);
}

/// For elements that are sorted by a comparator.
template <class T, class F>
Array searchsorted_with(const Stream<T>& sorted, const Stream<T>& values, F&& is_before,
                        Side side = Side::left) {
  return detail::searchsorted_with(sorted, values, detail::trace_comparator<T>(is_before), side);
}

// As in the standard library, repeats count: with m copies in `a` and n in `b`, the results have max(m, n),
// min(m, n), m - n and |m - n|. The inputs are in any order, and the results ascend.
Array set_union(const Array& a, const Array& b);
Array set_intersection(const Array& a, const Array& b);
Array set_difference(const Array& a, const Array& b);
Array set_symmetric_difference(const Array& a, const Array& b);
/// For ascending `a` and `b`, the mask of the elements of `a` that are in the intersection.
Array matched(const Array& a, const Array& b);

// As in NumPy, each value once.
Array union1d(const Array& a, const Array& b);
Array intersect1d(const Array& a, const Array& b);
Array setdiff1d(const Array& a, const Array& b);
Array setxor1d(const Array& a, const Array& b);

struct Pairs {
  Array left;
  Array right;
};
/// The positions of all pairs of equal keys, by left position and then by right. NaN equals nothing.
Pairs join(const Array& left_keys, const Array& right_keys);

}  // namespace streamfuse
