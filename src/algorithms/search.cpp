#include <bit>

#include "algorithms/order.hpp"
#include "algorithms/sort.hpp"
#include "plan/work.hpp"

namespace streamfuse {

using namespace detail;

namespace {

/// A long table is searched through every 32nd element first, and so on up. Those samples stay in the cache,
/// where the elements themselves would each take a line.
constexpr std::int64_t fan_out = 32;
constexpr std::int64_t longest_unsampled = 1 << 14;
constexpr std::int64_t keys_per_query = 256;

Array search_by_kernel(const Array& sorted, const Array& values, Side side) {
  return searchsorted_with(sorted, values, comparator_for(sorted, ascending), side);
}

/// By the device's own search, if it has one.
Array search_numbers(const Array& sorted, const Array& values, Side side) {
  const Device device = common_device(std::array{sorted, values}, "searchsorted");
  const Readable keys(sorted, device);
  const Readable queries(values, device);
  const std::array operands{keys.operand(), queries.operand()};
  runtime::KeySearch search{.type = sorted.dtype().type(),
                            .counts_equal = side == Side::right,
                            .size = sorted.size(),
                            .query_count = values.size()};
  const Work work = plan::work_of(search);
  return place::run(
      {.named = device, .operands = operands, .result_bytes = byte_count(values.size(), 8), .routine = &work},
      [&](place::Attempt& attempt) {
        if (attempt.memory().is_host()) {
          Fresh places = fresh(attempt, int64, layout_of(values).shape, device);
          search.keys = keys.handle(attempt.leases());
          search.queries = queries.handle(attempt.leases());
          search.results = places.handle;
          if (attempt.device().search(search)) {
            attempt.count_routine();
            return std::move(places.array);
          }
        }
        if (!device.is_auto()) return search_by_kernel(sorted, values, side);
        const DeviceScope chosen(Device(&attempt.device()));
        return attempt_result(attempt, search_by_kernel(sorted, values, side), device);
      });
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
  const bool is_plain = !keys.dtype().is_record() && !is_complex(keys.dtype().type());
  return is_plain && keys.size() > 0 && queries.size() > 0 ? search_numbers(keys, queries, side)
                                                           : search_by_kernel(keys, queries, side);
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
