// Each element's bin is computed in the kernel that counts it.
#include <algorithm>
#include <cmath>

#include "algorithms/bins.hpp"
#include "array/folds.hpp"

namespace streamfuse {

using namespace detail;

namespace {

constexpr std::int64_t bin_limit = 1 << 30;

Array real_elements(const Array& x) {
  if (is_complex(number_type(x, "histogram"))) {
    fail(ErrorKind::type, "histogram: it takes real numbers; take sf::abs or sf::real");
  }
  return flat(x);
}

Array totals(const Array& x, const Array& bin, std::int64_t bins, const std::optional<Array>& weights) {
  if (!weights) return count_bins(bin, bins);
  if (weights->shape() != x.shape()) {
    fail(ErrorKind::value, "histogram: the weights' shape {} does not match the elements' {}",
         format_shape(weights->shape()), format_shape(x.shape()));
  }
  return sum_bins(bin, bins, flat(*weights), summing_type(number_type(*weights, "histogram")));
}

Array bins_by_search(const Array& elements, const Array& edges) {
  const std::int64_t bins = edges.size() - 1;
  const Array bin = searchsorted(edges[slice(_, -1)], elements, Side::right) - 1;
  return where(bin >= 0 && elements <= edges[-1], bin, bins);
}

/// Scaling finds the nearest edge, and one comparison with that is then exact.
template <class T>
Array bins_by_scaling(const Array& elements, const std::vector<T>& edges, const Array& on_device) {
  const std::int64_t bins = std::ssize(edges) - 1;
  const T scale = static_cast<T>(bins) / (edges.back() - edges.front());
  const T reach = std::max(std::abs(edges.front()), std::abs(edges.back()));
  if (!std::isnormal(scale) || reach * scale * std::numeric_limits<T>::epsilon() > T{1} / 32) {
    return bins_by_search(elements, on_device);
  }
  Code code({&elements, 1});
  const auto constant = [&]<class U>(U value) { return code.constant(type_of<U>, to_bits(value)); };
  const Expr x = code.number(0);
  const Expr low = constant(edges.front());
  const Expr is_inside = (x >= low) & (x <= constant(edges.back()));
  const Expr nearest = (((x - low) * constant(scale)) + 0.5).where(is_inside, 0).cast(int32);
  const Expr count = code.argument(bins).cast(int32);
  const Expr bin = nearest - (x < code.table(on_device).number(nearest.cast(int64))).cast(int32);
  return code.map("histogram", uint32,
                  {bin.apply(Op::min, count - 1).where(is_inside, count).cast(uint32).id});
}

/// As NumPy's linspace computes them, in the type of the two ends.
template <class T, class End>
std::vector<T> equal_edges(End low, End high, std::int64_t bins) {
  if (!std::isfinite(low) || !std::isfinite(high) || low > high) {
    fail(ErrorKind::value,
         "histogram: the range must be finite and rise, but is from {} to {}; give one that leaves out NaNs "
         "and infinities",
         low, high);
  }
  if (low == high) {
    low -= End{0.5};
    high += End{0.5};
  }
  std::vector<T> edges(bins + 1, static_cast<T>(high));
  const End step = (high - low) / static_cast<End>(bins);
  for (std::int64_t edge = 0; edge < bins; ++edge) {
    edges[edge] = static_cast<T>((static_cast<End>(edge) * step) + low);
  }
  if (std::ranges::adjacent_find(edges, [](T a, T b) { return !(a < b); }) != edges.end()) {
    fail(ErrorKind::value, "histogram: {} cannot tell {} bins apart from {} to {}; use fewer",
         name_of(type_of<T>), bins, low, high);
  }
  return edges;
}

template <class T>
Histogram equal_bins(const Array& x, std::int64_t bins, std::optional<Interval> range,
                     const std::optional<Array>& weights) {
  const Array elements = as_type(real_elements(x), type_of<T>);
  std::vector<T> edges;
  if (range || x.size() == 0) {
    edges = equal_edges<T>(range ? range->low : 0, range ? range->high : 1, bins);
  } else {
    const auto [least, most] = Stream<T>(zipped({&elements, 1})).summarize(Min{}, Max{});
    edges = equal_edges<T>(least, most, bins);
  }
  const Array on_device = asarray(edges, common_device({&x, 1}, "histogram"));
  return {totals(x, bins_by_scaling(elements, edges, on_device), bins, weights), on_device};
}

}  // namespace

Histogram histogram(const Array& x, std::int64_t bins, std::optional<Interval> range,
                    const std::optional<Array>& weights) {
  if (bins < 1 || bins > bin_limit) {
    fail(ErrorKind::value, "histogram: there must be from 1 to 2^30 bins, not {}", bins);
  }
  const DeviceScope scope = beside({x, weights.value_or(x)}, "histogram");
  return (x.dtype() == float32 || x.dtype() == float16 ? equal_bins<float>
                                                       : equal_bins<double>)(x, bins, range, weights);
}

Histogram histogram(const Array& x, const Array& edges, const std::optional<Array>& weights) {
  const DeviceScope scope = beside({x, edges, weights.value_or(x)}, "histogram");
  if (length_of(edges, "histogram") < 2 || !is_sorted(real_elements(edges)) ||
      isnan(edges[-1]).item<bool>()) {
    fail(ErrorKind::value, "histogram: the edges must be two or more that rise, but are {}",
         to_string(edges));
  }
  const auto [elements, bounds] = alike(real_elements(x), edges, "histogram");
  return {totals(x, bins_by_search(elements, bounds), edges.size() - 1, weights), copy(edges)};
}

}  // namespace streamfuse
