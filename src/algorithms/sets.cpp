// Set operations and the join, by searching one sorted side for the other.
#include "algorithms/runs.hpp"
#include "algorithms/sort.hpp"

namespace streamfuse {

using namespace detail;

namespace {

std::pair<Array, Array> both_sorted(const Array& a, const Array& b, std::string_view name) {
  const auto [first, second] = alike(flat(a), flat(b), name);
  const auto in_order = [](const Array& x) { return is_sorted(x) ? x : sort(x); };
  return {in_order(stored(first)), in_order(stored(second))};
}

Array unmatched(const Array& a, const Array& b) { return stored(a[!matched(a, b)]); }

Array distinct(const Array& x) {
  const Array sorted = sort(x, {});
  return stored(sorted[run_starts(sorted, Nans::equal)]);
}

}  // namespace

/// An element is matched if `b` has more copies of it than come before it in `a`.
Array matched(const Array& a, const Array& b) {
  const DeviceScope scope = beside({a, b}, "matched");
  const Ranges copies = equal_range(b, a);
  const Array earlier = positions(Extents{length_of(a, "matched")}, a.device()) - searchsorted(a, a);
  return earlier < copies.end - copies.first;
}

Array set_union(const Array& a, const Array& b) {
  const DeviceScope scope = beside({a, b}, "set_union");
  const auto [first, second] = both_sorted(a, b, "set_union");
  return merge(first, unmatched(second, first));
}

Array set_intersection(const Array& a, const Array& b) {
  const DeviceScope scope = beside({a, b}, "set_intersection");
  const auto [first, second] = both_sorted(a, b, "set_intersection");
  return stored(first[matched(first, second)]);
}

Array set_difference(const Array& a, const Array& b) {
  const DeviceScope scope = beside({a, b}, "set_difference");
  const auto [first, second] = both_sorted(a, b, "set_difference");
  return unmatched(first, second);
}

Array set_symmetric_difference(const Array& a, const Array& b) {
  const DeviceScope scope = beside({a, b}, "set_symmetric_difference");
  const auto [first, second] = both_sorted(a, b, "set_symmetric_difference");
  return merge(unmatched(first, second), unmatched(second, first));
}

Array union1d(const Array& a, const Array& b) {
  const DeviceScope scope = beside({a, b}, "union1d");
  const auto [first, second] = alike(a, b, "union1d");
  return distinct(concat({first, second}, {}));
}

Array intersect1d(const Array& a, const Array& b) {
  const DeviceScope scope = beside({a, b}, "intersect1d");
  const Array values = distinct(alike(a, b, "intersect1d").first);
  return stored(values[isin(values, b)]);
}

Array setdiff1d(const Array& a, const Array& b) {
  const DeviceScope scope = beside({a, b}, "setdiff1d");
  const Array values = distinct(a);
  return stored(values[!isin(values, b)]);
}

Array setxor1d(const Array& a, const Array& b) {
  const DeviceScope scope = beside({a, b}, "setxor1d");
  return merge(setdiff1d(a, b), setdiff1d(b, a));
}

Pairs join(const Array& left_keys, const Array& right_keys) {
  const DeviceScope scope = beside({left_keys, right_keys}, "join");
  const Device device = default_device();
  const std::int64_t size = length_of(left_keys, "join");
  if (length_of(right_keys, "join") == 0 || size == 0) {
    return {allocate(int64, Extents{0}, device), allocate(int64, Extents{0}, device)};
  }
  const auto [left, right] = alike(left_keys, right_keys, "join");
  const Keyed sorted = sort_keys(right, {.wants_positions = true});
  const Ranges found = equal_range(sorted.keys, left);
  const Array counts = where(are_equal(left, left, Nans::distinct), found.end - found.first, 0);
  using Match = std::tuple<std::int64_t, std::int64_t, std::int64_t>;
  const Array pairs = Stream<Match>(zipped(std::array{positions(Extents{size}, device), found.first, counts}))
                          .expand([](auto /*place*/, auto /*first*/, auto count) { return count; },
                                  [](auto place, auto first, auto /*count*/, auto rank) {
                                    return std::pair(place, first + rank);
                                  })
                          .to_array();
  Pairs joined{copy(pairs.field("f0")), pick(sorted.values, pairs.field("f1"))};
  eval(joined.left, joined.right);
  return joined;
}

}  // namespace streamfuse
