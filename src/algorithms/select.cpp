// A few places of a sorted order, without the rest.
#include <algorithm>
#include <cmath>

#include "algorithms/order.hpp"
#include "algorithms/sort.hpp"
#include "array/folds.hpp"

namespace streamfuse {

using namespace detail;

namespace {

/// Up to this many quantiles are selected one by one. More share a sort.
constexpr std::size_t most_selected = 3;

struct Window {
  std::int64_t first;
  std::int64_t count;
  Order order = ascending;
  bool wants_positions = false;
};

/// The device skips what it can of the other places.
Keyed select_by_sort(const Array& rows, const Window& window) {
  const std::int64_t end = window.first + window.count;
  const Keyed sorted = sort_keys(rows, {.order = window.order,
                                        .wants_positions = window.wants_positions,
                                        .first_wanted = window.first,
                                        .end_wanted = end});
  const auto wanted = [&](const Array& all) {
    return stored(along(all, rows.ndim() - 1, slice(window.first, end)));
  };
  const Array keys = wanted(sorted.keys);
  return {keys, window.wants_positions ? wanted(sorted.values) : keys};
}

/// Floyd and Rivest's selection: two elements of a sorted sample almost surely bracket the window, and only
/// what lies between them is sorted. Positions break ties, so equal keys cannot crowd the bracket.
class Bracket {
 public:
  Bracket(const Array& row, const Window& window)
      : row_(stored(row)),
        window_(window),
        size_(row.size()),
        samples_(static_cast<std::int64_t>(std::pow(size_, 2.0 / 3) / 8)),
        index_(positions(Extents{size_}, common_device({&row, 1}, "select"))) {}

  /// Nothing if the sample was unlucky.
  std::optional<Keyed> select() const {
    const Keyed sample = sorted_sample();
    const std::int64_t low = sample_rank(window_.first, -1);
    const std::int64_t high = sample_rank(window_.first + window_.count, 1);
    const std::int64_t skipped = low <= 0 ? 0 : count_nonzero(is_before(sample, low)).item<std::int64_t>();
    if (skipped > window_.first) return std::nullopt;

    const Array is_inside = low <= 0           ? is_before(sample, high)
                            : high >= samples_ ? !is_before(sample, low)
                                               : is_before(sample, high) && !is_before(sample, low);
    const Array places = stored(index_[is_inside]);
    if (skipped + places.size() < window_.first + window_.count) return std::nullopt;
    Window within = window_;
    within.first -= skipped;
    Keyed found = select_by_sort(pick(row_, places), within);
    if (window_.wants_positions) found.values = stored(pick(places, found.values));
    return found;
  }

 private:
  /// One element from each stretch, at no fixed period.
  Keyed sorted_sample() const {
    Code code(std::array{positions(Extents{samples_}, index_.device())});
    const Expr step = code.argument(size_ / samples_);
    const Expr noise = (code.number(0).cast(uint64) * 0x9E3779B97F4A7C15U >> 48).cast(int64);
    const Array places =
        stored(code.map("sample", int64, {((code.number(0) * step) + (noise * step >> 16)).id}));
    return sort_keys(pick(row_, places), {.order = window_.order, .payload = &places});
  }

  /// Four standard deviations to one side of where this place is expected among the samples.
  std::int64_t sample_rank(std::int64_t place, int side) const {
    const double share = static_cast<double>(place) / static_cast<double>(size_);
    const double expected = share * static_cast<double>(samples_);
    return static_cast<std::int64_t>(expected + (side * (5 + (4 * std::sqrt(expected * (1 - share))))));
  }

  Array is_before(const Keyed& sample, std::int64_t rank) const {
    Code code(std::array<Array, 4>{row_, index_, sample.keys[rank], sample.values[rank]});
    const Ids own = joined(ranks_of(code, row_.dtype(), code[0], window_.order), code[1]);
    const Ids bound = joined(ranks_of(code, row_.dtype(), code[2], window_.order), code[3]);
    return code.map("select", boolean, {is_less(code, own, bound).id});
  }

  Array row_;
  Window window_;
  std::int64_t size_;
  std::int64_t samples_;
  Array index_;
};

/// The window's places along the last axis.
Keyed select_places(const Array& rows, const Window& window) {
  Shape shape = rows.shape();
  const std::int64_t length = std::exchange(shape.back(), window.count);
  // Each row takes several launches, so many must each be longer to gain by it.
  const bool is_long = length >= (rows.size() == length ? 1 << 16 : 1 << 20);
  if (!is_long || rows.size() == 0 || window.count == 0 || window.count > length / 8) {
    return select_by_sort(rows, window);
  }
  std::vector<Array> keys;
  std::vector<Array> places;
  for (const Array& row : unstack(rows.reshape({-1, length}))) {
    const std::optional<Keyed> found = Bracket(row, window).select();
    const Keyed sure = found ? *found : select_by_sort(row, window);
    keys.push_back(sure.keys);
    places.push_back(sure.values);
  }
  const auto stacked = [&](const std::vector<Array>& parts) {
    return (parts.size() == 1 ? parts.front() : concat(parts)).reshape(shape);
  };
  return {stacked(keys), stacked(places)};
}

/// The axes of a statistic, as one last axis.
struct Rows {
  Rows(const Array& x, const Axes& axes, bool keep, std::string_view name)
      : elements(x), type(number_type(x, name)) {
    if (is_complex(type)) fail(ErrorKind::type, "{}: it takes real numbers; take sf::abs or sf::real", name);
    if (!is_float(type)) type = float64;
    const List<int> folded = normalize_axes(axes, x.ndim(), name);
    std::vector<int> order;
    Shape outer;
    for (int axis = 0; axis < x.ndim(); ++axis) {
      const std::int64_t extent = layout_of(x).shape[axis];
      const bool is_folded = std::ranges::count(folded, axis) > 0;
      if (keep || !is_folded) result_shape.push_back(is_folded ? 1 : extent);
      length *= is_folded ? extent : 1;
      if (is_folded) continue;
      order.push_back(axis);
      outer.push_back(extent);
    }
    if (length == 0) {
      fail(ErrorKind::value, "{}: it needs at least one element, but an axis of the shape {} is empty", name,
           format_shape(x.shape()));
    }
    order.insert(order.end(), folded.begin(), folded.end());
    outer.push_back(length);
    elements = stored(permute_dims(x, order).reshape(outer));
  }

  /// `blend(a, b)` of the first and last in each row of `pair`, or NaN for a row that has one.
  Array between(const Array& pair, const std::function<Expr(const Expr&, const Expr&)>& blend) const {
    const int last = elements.ndim() - 1;
    List<Array, 3> operands{along(pair, last, 0), along(pair, last, -1)};
    if (is_float(elements.dtype().type())) operands.push_back(max(elements, last));
    Code code(operands);
    const Expr blended =
        blend(code.number(0).cast(accumulator_of(type)), code.number(1).cast(accumulator_of(type)));
    const Expr result =
        operands.size() == 2 ? blended : blended.unless(code.number(2).is_nan(), code.number(2));
    return as_type(code.map("quantile", accumulator_of(type), {result.id}), type).reshape(result_shape);
  }

  Array elements;
  Type type;
  std::int64_t length = 1;
  Shape result_shape;
};

}  // namespace

Picked top_k(const Array& x, std::int64_t k, int axis, Order order) {
  const Array rows = axis_last(x, axis, "top_k");
  if (k < 0 || k > rows.shape().back()) {
    fail(ErrorKind::value, "top_k: k must be from 0 to the axis's length, {}, but is {}", rows.shape().back(),
         k);
  }
  const Keyed found = select_places(rows, {0, k, order, true});
  return {axis_back(found.keys, axis), axis_back(found.values, axis)};
}

Array nth_element(const Array& x, std::int64_t n, OptionalAxis axis, Order order) {
  const Array rows = axis_last(x, axis, "nth_element");
  const std::int64_t length = rows.shape().back();
  if (n < -length || n >= length) {
    fail(ErrorKind::index, "nth_element: index {} is out of range for length {}", n, length);
  }
  return squeeze(select_places(rows, {n < 0 ? n + length : n, 1, order}).keys, -1);
}

Array median(const Array& x, const Axes& axes, bool keep) {
  const Rows rows(x, axes, keep, "median");
  const bool is_odd = rows.length % 2 == 1;
  const Array middle = select_places(rows.elements, {(rows.length - 1) / 2, is_odd ? 1 : 2}).keys;
  return rows.between(middle, [&](const Expr& a, const Expr& b) {
    return is_odd ? a : ((a + b) * 0.5).where((a + b).is_finite(), (a * 0.5) + (b * 0.5));
  });
}

Array quantile(const Array& x, const Array& q, const Axes& axes, bool keep) {
  Rows rows(x, axes, keep, "quantile");
  if (!is_weak(q) && is_float(number_type(q, "quantile"))) {
    rows.type = result_type(rows.type, q.dtype().type());
  }
  const std::vector<double> shares = [&] {
    const DeviceScope here{Device()};
    return as_type(q.to(Device()), float64).to_vector<double>();
  }();
  const std::optional<Array> sorted =
      shares.size() > most_selected ? std::optional(sort(rows.elements)) : std::nullopt;
  std::vector<Array> results;
  for (const double share : shares) {
    if (std::isnan(share) || share < 0 || share > 1) {
      fail(ErrorKind::value, "quantile: q must be from 0 to 1, but is {}", share);
    }
    const double place = share * static_cast<double>(rows.length - 1);
    const auto first = static_cast<std::int64_t>(place);
    const double past = place - std::floor(place);
    const std::int64_t count = past > 0 ? 2 : 1;
    const Array pair = sorted ? along(*sorted, sorted->ndim() - 1, slice(first, first + count))
                              : select_places(rows.elements, {first, count}).keys;
    // From the nearer end, as NumPy does. Next to an infinity, that is the result.
    results.push_back(rows.between(pair, [&](const Expr& a, const Expr& b) {
      const Expr near = past < 0.5 ? a : b;
      const Expr weight = a.like(past < 0.5 ? past : past - 1);
      return (near + ((b - a) * weight))
          .where((b - a).is_finite(), past > 0 ? (a * (1 - past)) + (b * past) : a);
    }));
  }
  Shape shape = q.shape();
  shape.insert(shape.end(), rows.result_shape.begin(), rows.result_shape.end());
  if (results.empty()) return allocate(rows.type, shape, rows.elements.device());
  return (results.size() == 1 ? results.front() : stack(results)).reshape(shape);
}

}  // namespace streamfuse
