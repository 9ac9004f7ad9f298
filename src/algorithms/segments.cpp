#include "algorithms/segments.hpp"

#include "algorithms/runs.hpp"
#include "array/folds.hpp"
#include "array/write.hpp"

namespace streamfuse {

using namespace detail;
using Kind = Reducer::Kind;

namespace {

constexpr int block_bits = 4;
constexpr std::int64_t block = 1 << block_bits;

/// Folds the elements from `first` up to `end` into `total`.
Ids fold_range(Code& code, const Closure& combine, const Code::Lookup& table, const Expr& first,
               const Expr& end, const Ids& total) {
  Ids state = code.repeat(
      joined(total, Ids{first.id}), [&](const Ids& now) { return code.expr(now.back()) < end; },
      [&](const Ids& now) {
        const Expr place = code.expr(now.back());
        const Ids next = code.call(combine, now.view().first(total.size()), table(place));
        return joined(next, Ids{(place + 1).id});
      });
  state.pop_back();
  return state;
}

/// The total of each whole block.
Array block_totals(const Array& values, const Closure& combine) {
  Code code(std::array{positions(Extents{values.size() / block}, default_device())});
  const Code::Lookup table = code.table(values);
  const Expr first = code.number(0) * block;
  return code.map("block totals", values.dtype(),
                  fold_range(code, combine, table, first + 1, first + block, table(first)));
}

/// `fold(folding)` for an operator. A count and a mean are made of sums, with `counts()` for the former.
Array apply_reducer(const Array& values, const Reducer& how, std::string_view name, const auto& fold,
                    const auto& counts) {
  if (how.kind == Kind::count) return stored(counts());
  if (how.kind != Kind::mean) {
    const Folding folding(values, how, name);
    return stored(as_result(fold(folding), folding));
  }
  const Array totals = fold(Folding(as_inexact(values, name), Sum{}, name));
  const Array means = totals / as_type(counts(), real_type(totals.dtype().type()));
  return stored(values.dtype() == float16 ? as_type(means, float16) : means);
}

Array reduce_in(const Array& values, const Segments& segments, const Reducer& how, std::string_view name) {
  return apply_reducer(
      values, how, name,
      [&](const Folding& folding) { return fold_segments(folding, segments, folding.initial); },
      [&] { return segments.offsets[slice(1, _)] - segments.offsets[slice(_, -1)]; });
}

Array fold_running(const Folding& folding, const Array& starts, bool inclusive) {
  const Array& values = folding.values;
  if (values.size() == 0) return values;
  Code code(std::array{inclusive ? values : positions(Extents{values.size()}), starts, folding.initial});
  const Expr is_start = code.number(1);
  // An exclusive scan is the inclusive one of the values moved along by one.
  const Ids operand =
      inclusive ? code.when(
                      is_start, [&] { return code.call(folding.combine, code[2], code[0]); }, code[0])
                : code.when(is_start ^ true, [&] { return code.table(values)(code.number(0) - 1); }, code[2]);
  return scan_with_restarts(code.map("scan", values.dtype(), operand), starts, folding.combine);
}

Array scan_in(const Array& values, const Array& starts, const Reducer& how, bool inclusive,
              std::string_view name) {
  const DeviceScope scope(common_device(std::array{values, starts}, name));
  const auto fold = [&](const Folding& folding) { return fold_running(folding, starts, inclusive); };
  return apply_reducer(values, how, name, fold,
                       [&] { return fold(Folding(ones(values.shape(), int64), Sum{}, name)); });
}

Array scan_runs(const Array& keys, const Array& values, const Reducer& how, bool inclusive,
                std::string_view name) {
  const DeviceScope scope = beside({keys, values}, name);
  const Array aligned = alongside(values, keys, name);
  return scan_in(aligned, run_starts(keys, Nans::equal), how, inclusive, name);
}

Array scan_between(const Array& values, const Array& offsets, const Reducer& how, bool inclusive,
                   std::string_view name) {
  const DeviceScope scope(common_device(std::array{values, offsets}, name));
  const Segments segments = segments_of(offsets, length_of(values, name), name);
  const Array starts = zeros({values.size() + 1}, boolean);
  const Array first = segments.offsets[slice(_, -1)];
  // An empty segment shares its offset with the next.
  assign_distinct(starts, first[first < segments.offsets[slice(1, _)]], true);
  return scan_in(values, starts[slice(_, -1)], how, inclusive, name);
}

Keyed reduce_runs(const Array& keys, const Array& values, const Reducer& how, std::string_view name) {
  const Segments runs = segments_of(run_edges(keys, Nans::equal), keys.size(), name);
  return {stored(firsts(keys, runs.offsets)), reduce_in(values, runs, how, name)};
}

}  // namespace

void detail::check_kind(Type from, Type to, std::string_view name) {
  const auto kind = [](Type type) {
    return is_complex(type) ? 3 : is_float(type) ? 2 : static_cast<int>(is_integer(type));
  };
  if (kind(from) > kind(to)) {
    fail(ErrorKind::type, "{}: {} cannot hold values of {}; convert with sf::astype", name, name_of(to),
         name_of(from));
  }
}

Folding::Folding(const Array& input, const Reducer& how, std::string_view name, OptionalType type)
    : values(input), initial(input), combine(how.combine), result(input.dtype()) {
  if (how.kind == Kind::traced) {
    result = how.dtype;
    if (!result.is_record()) {
      if (!can_cast(number_type(input, name), result.type())) {
        fail(ErrorKind::type,
             "{}: the reducer works on {}, which cannot hold {}; give its initial value that type", name,
             result.name(), input.dtype().name());
      }
      values = as_type(input, result.type());
    } else if (input.dtype() != result) {
      std::array sources{source_of(input, result)};
      values = to_array(on(zip(sources), input.device()), result);
    }
    List<Bits> leaves;
    for (const Scalar& leaf : how.initial) leaves.push_back(leaf.bits);
    initial = constant(result, leaves, {}, Device());
    return;
  }
  const Op op = how.kind == Kind::sum    ? Op::add
                : how.kind == Kind::prod ? Op::multiply
                : how.kind == Kind::min  ? Op::min
                                         : Op::max;
  const bool is_extreme = op == Op::min || op == Op::max;
  const Type own = number_type(input, name);
  result = type.value_or(is_extreme ? own : summing_type(own));
  if (is_extreme && is_complex(result.type())) {
    fail(ErrorKind::type, "{}: complex numbers have no order; take sf::abs or sf::real", name);
  }
  check_kind(own, result.type(), name);
  const Type accumulator = accumulator_of(result.type());
  const Shared<Value> fold = make_fold(op, accumulator, {}, Device());
  // Addition's identity is -0.0, but an empty sum is 0.0.
  if (op == Op::add) std::ranges::fill(fold->leaves, 0);
  values = as_type(as_type(input, result.type()), accumulator);
  initial = constant(accumulator, fold->leaves, {}, Device());
  combine = fold->function;
}

/// One thread takes a segment of any length, as a query of a tree of blocks' totals: it folds the elements
/// up to a block's edge, then the blocks up to an edge of the next level, and so on up and down again.
Array detail::fold_segments(const Folding& folding, const Segments& segments, const Array& initial) {
  const DeviceScope scope(common_device(std::array{folding.values, segments.offsets}, "reduce_segments"));
  std::vector<Array> levels{stored(folding.values)};
  // With many segments of about this length, a thread for each is enough to fill the device.
  const std::int64_t longest_alone =
      segments.count >= 1 << 16 && segments.longest * segments.count <= 4 * folding.values.size() ? 16 * block
                                                                                                  : 2 * block;
  for (std::int64_t reach = segments.longest; reach > longest_alone; reach /= block) {
    levels.push_back(block_totals(levels.back(), folding.combine));
  }

  Code code(std::array<Array, 3>{segments.offsets[slice(_, -1)], segments.offsets[slice(1, _)], initial});
  const auto fold_level = [&](const auto& self, std::size_t level, const Expr& first, const Expr& end,
                              const Ids& total) -> Ids {
    const Code::Lookup table = code.table(levels[level]);
    if (level + 1 == levels.size()) return fold_range(code, folding.combine, table, first, end, total);
    const Expr inner_first = ((first + (block - 1)) & -block).apply(Op::min, end);
    const Expr inner_end = (end & -block).apply(Op::max, inner_first);
    const Ids head = fold_range(code, folding.combine, table, first, inner_first, total);
    const Ids body = self(self, level + 1, inner_first >> block_bits, inner_end >> block_bits, head);
    return fold_range(code, folding.combine, table, inner_end, end, body);
  };
  return code.map("reduce_segments", folding.values.dtype(),
                  fold_level(fold_level, 0, code.number(0), code.number(1), code[2]));
}

Array reduce_segments(const Array& values, const Array& offsets, const Reducer& how) {
  const DeviceScope scope = beside({values, offsets}, "reduce_segments");
  return reduce_in(values, segments_of(offsets, length_of(values, "reduce_segments"), "reduce_segments"), how,
                   "reduce_segments");
}

Array scan_segments(const Array& values, const Array& offsets, const Reducer& how) {
  return scan_between(values, offsets, how, true, "scan_segments");
}

Array exclusive_scan_segments(const Array& values, const Array& offsets, const Reducer& how) {
  return scan_between(values, offsets, how, false, "exclusive_scan_segments");
}

Keyed reduce_by_key(const Array& keys, const Array& values, const Reducer& how) {
  const DeviceScope scope = beside({keys, values}, "reduce_by_key");
  const Array aligned = alongside(values, keys, "reduce_by_key");
  return reduce_runs(stored(keys), aligned, how, "reduce_by_key");
}

Array scan_by_key(const Array& keys, const Array& values, const Reducer& how) {
  return scan_runs(keys, values, how, true, "scan_by_key");
}

Array exclusive_scan_by_key(const Array& keys, const Array& values, const Reducer& how) {
  return scan_runs(keys, values, how, false, "exclusive_scan_by_key");
}

Keyed group_by(const Array& keys, const Array& values, const Reducer& how) {
  const DeviceScope scope = beside({keys, values}, "group_by");
  const Array aligned = alongside(values, keys, "group_by");
  const Keyed sorted = how.kind == Kind::count ? Keyed{sort(keys), aligned} : sort_by_key(keys, aligned);
  return reduce_runs(sorted.keys, sorted.values, how, "group_by");
}

}  // namespace streamfuse
