// A device scatters what it can with results that repeat. The rest is sorted by bin, and reduced as segments.
#include "algorithms/bins.hpp"

#include "algorithms/runs.hpp"
#include "algorithms/segments.hpp"
#include "algorithms/sort.hpp"
#include "array/folds.hpp"
#include "array/write.hpp"
#include "ir/real.hpp"

namespace streamfuse {

using namespace detail;
using ir::Scatter;
using Kind = Reducer::Kind;

namespace {

/// Nothing if the device cannot do it. `operand` is not read for a count.
std::optional<Array> try_scatter(const Array& bin, std::int64_t bins, Scatter scatter, const Array& operand) {
  const Type type = scatter == Scatter::count ? int64 : operand.dtype().type();
  const Device device = common_device(std::array{bin, operand}, "scatter_reduce");
  if (bin.size() == 0 || bins == 0 || bins >= UINT32_MAX ||
      !runtime::place_of(device).can_scatter(scatter, type)) {
    return std::nullopt;
  }
  List<Array, 2> columns{as_type(bin, uint32)};
  if (scatter != Scatter::count) columns.push_back(operand);
  return array_of(to_bins(zipped(columns), scatter, bins, is_float(type) ? float64 : type));
}

std::optional<Array> try_sum(const Array& target, const Array& bin, const Array& values) {
  const Type type = values.dtype().type();
  if (is_complex(type) || type == boolean) return std::nullopt;
  const auto totals =
      try_scatter(bin, target.size(), Scatter::add, is_integer(type) ? as_type(values, int64) : values);
  if (!totals) return std::nullopt;
  return as_type(as_type(target, totals->dtype().type()) + *totals, type);
}

/// By the largest of unsigned codes, which are inverted for the minimum. A NaN has the highest.
std::optional<Array> try_extreme(const Array& target, const Array& bin, const Array& values, bool is_min) {
  const Type type = values.dtype().type();
  const std::size_t bytes = std::max<std::size_t>(size_of(type), 4);
  const Type coded = integer_type(bytes, false);
  const Bits sign = is_float(type) || is_signed(type) ? Bits{1} << (bit_width(coded) - 1) : 0;
  const Bits flip = sign ^ (is_min ? highest_of(coded) : 0);
  const auto encoded = [&](const Array& x) {
    Code code({&x, 1});
    const Expr ordered = is_float(type) ? ir::to_ordered(code.number(0), is_min) : code.number(0);
    return code.map("scatter_reduce", coded, {(ordered.cast(coded) ^ flip).id});
  };
  const auto largest = try_scatter(bin, target.size(), Scatter::max, encoded(values));
  if (!largest) return std::nullopt;
  Code code(std::array{maximum(encoded(target), *largest)});
  const Expr ordered = code.number(0) ^ flip;
  return code.map(
      "scatter_reduce", type,
      {(is_float(type) ? ir::from_ordered(ordered.cast(integer_type(bytes, true)), type) : ordered.cast(type))
           .id});
}

Array fold_by_sorting(const Array& target, const Array& bin, Folding folding) {
  const Array result = concat({target, zeros({1}, target.dtype())});
  const Keyed sorted = sort_by_key(target.size() < UINT32_MAX ? as_type(bin, uint32) : bin, folding.values);
  folding.values = sorted.values;
  const Segments runs = segments_of(run_edges(sorted.keys, Nans::equal), bin.size(), "scatter_reduce");
  const Array places = stored(as_type(firsts(sorted.keys, runs.offsets), int64));
  assign_distinct(result, places, fold_segments(folding, runs, stored(pick(result, places))));
  return result[slice(_, -1)];
}

Array fold_into(const Array& target, const Array& bin, const Array& values, const Reducer& how,
                std::string_view name) {
  const DeviceScope scope(common_device(std::array{target, bin, values}, name));
  const OptionalType type = how.kind == Kind::traced ? OptionalType() : number_type(target, name);
  const Folding folding(values, how, name, type);
  const Array start = Folding(target, how, name, type).values;
  std::optional<Array> folded;
  if (how.kind == Kind::sum) folded = try_sum(start, bin, folding.values);
  if (how.kind == Kind::min || how.kind == Kind::max) {
    folded = try_extreme(start, bin, folding.values, how.kind == Kind::min);
  }
  return stored(as_result(folded ? *folded : fold_by_sorting(start, bin, folding), folding));
}

}  // namespace

Array detail::sum_bins(const Array& bin, std::int64_t bins, const Array& values, Type type) {
  const DeviceScope scope(common_device(std::array{bin, values}, "bincount"));
  return fold_into(zeros({bins}, type), bin, values, Sum{}, "bincount");
}

Array detail::count_bins(const Array& bin, std::int64_t bins) {
  const auto counts = try_scatter(bin, bins, Scatter::count, bin);
  return counts ? *counts : sum_bins(bin, bins, ones_like(bin, int64), int64);
}

Array scatter_reduce(const Array& target, const Array& indices, const Array& values, const Reducer& how) {
  const DeviceScope scope = beside({target, indices, values}, "scatter_reduce");
  constexpr std::string_view name = "scatter_reduce";
  if (how.kind == Kind::mean) {
    fail(ErrorKind::value,
         "scatter_reduce: a mean cannot be added to; divide a sum by a count, or use group_by");
  }
  const Array bin = flat(checked_indices(indices, length_of(target, name), 0));
  if (how.kind == Kind::count) {
    return stored(target + as_type(count_bins(bin, target.size()), number_type(target, name)));
  }
  // A C++ number takes the target's type, and must fit it.
  const bool adopts = is_weak(values) && !target.dtype().is_record();
  if (adopts) check_kind(values.dtype().type(), target.dtype().type(), name);
  const Array typed = adopts ? as_type(values, target.dtype().type()) : values;
  return fold_into(target, bin, flat(broadcast_to(typed, indices.shape())), how, name);
}

Array bincount(const Array& x, const std::optional<Array>& weights, std::int64_t least_length) {
  const DeviceScope scope = beside({x, weights.value_or(x)}, "bincount");
  const Type type = number_type(x, "bincount");
  if (!is_integer(type) && type != boolean) {
    fail(ErrorKind::type, "bincount: it takes integers, not {}; use sf::histogram", name_of(type));
  }
  std::int64_t least = 0;
  std::int64_t most = -1;
  if (length_of(x, "bincount") > 0) {
    const Array wide = as_type(type == uint64 ? minimum(x, size_limit) : x, int64);
    std::tie(least, most) = Stream<std::int64_t>(zipped({&wide, 1})).summarize(Min{}, Max{});
  }
  if (std::min(least, least_length) < 0) {
    fail(ErrorKind::value, "bincount: neither an element nor the length can be negative, but one is {}",
         std::min(least, least_length));
  }
  const std::int64_t bins = std::max(std::min(most, size_limit) + 1, least_length);
  // It is refused now, before any work, if no device could hold it.
  byte_count(element_count(Extents{bins}), sizeof(std::int64_t));
  return weights ? sum_bins(x, bins, alongside(*weights, x, "bincount"), float64) : count_bins(x, bins);
}

}  // namespace streamfuse
