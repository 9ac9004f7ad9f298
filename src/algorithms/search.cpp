#include <bit>

#include "algorithms/order.hpp"
#include "algorithms/sort.hpp"
#include "runtime/counters.hpp"

namespace streamfuse {

using namespace detail;

namespace {

/// A long table is searched through every 32nd element first, and so on up. Those samples stay in the cache,
/// where the elements themselves would each take a line.
constexpr std::int64_t fan_out = 32;
constexpr std::int64_t longest_unsampled = 1 << 14;
constexpr std::int64_t keys_per_query = 256;

std::optional<Array> search_on_device(const Array& sorted, const Array& values, Side side) {
  if (sorted.dtype().is_record() || is_complex(sorted.dtype().type())) return std::nullopt;
  const Device device = common_device(std::array{sorted, values}, "searchsorted");
  runtime::Device& place = runtime::place_of(device);
  const Readable keys(sorted, place);
  const Readable queries(values, place);
  Array places = allocate(int64, layout_of(values).shape, device);
  if (!place.search({sorted.dtype().type(), side == Side::right, sorted.size(), keys.handle(), values.size(),
                     queries.handle(), handle_of(places)})) {
    return std::nullopt;
  }
  ++runtime::tally.launches;
  return places;
}

std::optional<std::int64_t> first_true(const Array& flags) {
  const std::int64_t position = flags.size() == 0 ? -1 : detail::find(zipped({&flags, 1}));
  return position < 0 ? std::nullopt : std::optional(position);
}

}  // namespace

Array detail::searchsorted_with(const Array& sorted, const Array& values, const Closure& is_before,
                                Side side) {
  const DeviceScope scope(common_device(std::array{sorted, values}, "searchsorted"));
  if (sorted.size() == 0 || values.size() == 0) return zeros(values.shape(), int64);
  std::vector<Array> levels{sorted};
  while (levels.back().size() > longest_unsampled && values.size() >= sorted.size() / keys_per_query) {
    levels.push_back(stored(copy_on(levels.back()[slice(fan_out - 1, _, fan_out)], default_device())));
  }

  Code code(std::array{flat(values)});
  ir::Id before = code.literal(int64, 0).id;
  for (auto level = levels.rbegin(); level != levels.rend(); ++level) {
    const Code::Lookup table = code.table(*level);
    const Expr size = code.argument(level->size());
    const Expr first_step =
        code.argument(level == levels.rbegin() ? std::bit_floor<Bits>(level->size()) : fan_out / 2);
    const auto advance = [&](const Ids& state) {
      const Expr step = code.expr(state[1]);
      const Expr probe = code.expr(state[0]) + step;
      const Ids key = table(probe.apply(Op::min, size) - 1);
      const Expr passes = side == Side::left ? code.expr(code.call(is_before, key, code[0]).front())
                                             : code.expr(code.call(is_before, code[0], key).front()) ^ true;
      return Ids{probe.where(passes & (probe <= size), code.expr(state[0])).id, (step >> 1).id};
    };
    before = code.repeat(
                     {(code.expr(before) * fan_out).id, first_step.id},
                     [&](const Ids& state) { return code.expr(state[1]) > 0; }, advance)
                 .front();
  }
  return code.map("searchsorted", int64, {before}).reshape(values.shape());
}

Array searchsorted(const Array& sorted, const Array& values, Side side) {
  const DeviceScope scope = beside({sorted, values}, "searchsorted");
  length_of(sorted, "searchsorted");
  const auto [keys, queries] = alike(sorted, values, "searchsorted");
  const auto found =
      keys.size() > 0 && queries.size() > 0 ? search_on_device(keys, queries, side) : std::nullopt;
  return found ? *found : detail::searchsorted_with(keys, queries, comparator_for(keys, ascending), side);
}

Ranges equal_range(const Array& sorted, const Array& values) {
  const DeviceScope scope = beside({sorted, values}, "equal_range");
  const auto [keys, queries] = alike(sorted, values, "equal_range");
  return {searchsorted(keys, queries, Side::left), searchsorted(keys, queries, Side::right)};
}

Array isin(const Array& x, const Array& members) {
  const DeviceScope scope = beside({x, members}, "isin");
  const auto [queries, keys] = alike(x, members, "isin");
  if (keys.size() == 0) return zeros_like(x, boolean);
  const Array sorted = sort(keys, {});
  return stored(are_equal(pick(sorted, minimum(searchsorted(sorted, queries), sorted.size() - 1)), queries,
                          Nans::distinct));
}

std::optional<std::int64_t> find(const Array& flags) {
  number_type(flags, "find");
  const FuseScope lazily;
  return first_true(as_type(flags, boolean));
}

std::optional<std::int64_t> mismatch(const Array& a, const Array& b) {
  const DeviceScope scope = beside({a, b}, "mismatch");
  const FuseScope lazily;
  const std::int64_t common = std::min(length_of(a, "mismatch"), length_of(b, "mismatch"));
  const auto [first, second] = alike(a[slice(_, common)], b[slice(_, common)], "mismatch");
  const auto found = first_true(!are_equal(first, second, Nans::distinct));
  return found || a.size() == b.size() ? found : common;
}

}  // namespace streamfuse
