#include "algorithms/runs.hpp"

#include "algorithms/sort.hpp"
#include "array/write.hpp"

namespace streamfuse {

using namespace detail;

namespace {

/// Whether a run ends or starts before each of the first `count` places, which may include the one past the
/// end.
Array edge_flags(const Array& x, std::int64_t count, Nans nans) {
  Code code(std::array{positions(Extents{count}, common_device({&x, 1}, "runs"))});
  const Code::Lookup table = code.table(x);
  const Expr place = code.number(0);
  const Ids differs = code.when((place > 0) & (place < code.argument(x.size())),
                                [&] {
                                  const Ids before = table(place - 1);
                                  return Ids{(are_equal(code, before, table(place), nans) ^ true).id};
                                },
                                {code.literal(boolean, true).id});
  return code.map("runs", boolean, differs);
}

Counted encode_runs(const Array& x, Nans nans) {
  const Array edges = run_edges(x, nans);
  Counted runs{firsts(x, edges), edges[slice(1, _)] - edges[slice(_, -1)]};
  eval(runs.values, runs.counts);
  return runs;
}

/// Each element's run, put back where the element came from.
Array inverse_of(const Keyed& sorted, const Shape& shape) {
  const Array inverse = allocate(int64, Extents{sorted.keys.size()}, sorted.keys.device());
  assign_distinct(inverse, sorted.values, cumulative_sum(run_starts(sorted.keys, Nans::distinct)) - 1);
  return inverse.reshape(shape);
}

}  // namespace

Array detail::run_starts(const Array& x, Nans nans) { return edge_flags(x, x.size(), nans); }

Array detail::run_edges(const Array& x, Nans nans) {
  const Array flags = edge_flags(x, x.size() + 1, nans);
  return stored(positions(Extents{x.size() + 1}, flags.device())[flags]);
}

Array detail::firsts(const Array& x, const Array& offsets) { return pick(x, offsets[slice(_, -1)]); }

Array run_offsets(const Array& x) {
  length_of(x, "run_offsets");
  return run_edges(x, Nans::equal);
}

Counted run_length_encode(const Array& x) {
  length_of(x, "run_length_encode");
  return encode_runs(stored(x), Nans::equal);
}

Array unique_values(const Array& x) {
  const Array sorted = sort(x, {});
  return stored(sorted[run_starts(sorted, Nans::distinct)]);
}

Counted unique_counts(const Array& x) { return encode_runs(sort(x, {}), Nans::distinct); }

Inverted unique_inverse(const Array& x) {
  const Keyed sorted = sort_keys(flat(x), {.wants_positions = true});
  return {stored(sorted.keys[run_starts(sorted.keys, Nans::distinct)]), inverse_of(sorted, x.shape())};
}

Unique unique_all(const Array& x) {
  const Keyed sorted = sort_keys(flat(x), {.wants_positions = true});
  const Array edges = run_edges(sorted.keys, Nans::distinct);
  Unique all{firsts(sorted.keys, edges), firsts(sorted.values, edges), inverse_of(sorted, x.shape()),
             edges[slice(1, _)] - edges[slice(_, -1)]};
  eval(all.values, all.indices, all.counts);
  return all;
}

}  // namespace streamfuse
