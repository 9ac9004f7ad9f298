// Merging by a comparator, and the merge sort. Each thread finds where its few outputs start by a search
// along a diagonal (Odeh, Green, Mwassi, Shmueli and Birk's merge path, 2012), and merges from there.
#include <algorithm>
#include <bit>

#include "algorithms/elements.hpp"
#include "algorithms/order.hpp"
#include "array/evaluate.hpp"
#include "ir/words.hpp"

namespace streamfuse {

using namespace detail;

namespace {

/// `count` elements as one.
DType bundle_of(const DType& dtype, std::int64_t count) {
  std::vector<Field> fields;
  for (std::int64_t element = 0; element < count; ++element) {
    for (const Field& field : dtype.fields()) {
      fields.push_back({"", field.type, (element * dtype.itemsize()) + field.offset});
    }
  }
  return {std::move(fields), count * dtype.itemsize()};
}

/// Outputs of one thread: enough to pay for its search, and few enough for its registers.
std::int64_t bundle_size(const DType& dtype, const Closure& is_before) {
  const std::size_t leaves = std::max<std::size_t>(ir::leaf_types(dtype).size(), ir::port_for(dtype).width);
  return std::bit_floor(
      std::clamp<std::size_t>(std::min(32 / leaves, 1024 / is_before->function.code.size()), 1, 8));
}

/// Merges the first `left` elements of each `span` with the rest of it. `bundle` divides `span`.
Array merge_spans(const Array& x, std::int64_t left, std::int64_t span, std::int64_t bundle,
                  const Closure& is_before) {
  const std::int64_t size = x.size();
  Code code(std::array{positions(Extents{divide_up(size, bundle)}, common_device({&x, 1}, "merge"))});
  const Code::Lookup table = code.table(x);
  const Expr last = code.argument(size - 1);
  const auto element = [&](const Expr& place) { return table(place.apply(Op::min, last)); };
  const auto precedes = [&](const Ids& a, const Ids& b) {
    return code.expr(code.call(is_before, a, b).front());
  };

  const Expr output = code.number(0) * bundle;
  const Expr first = output & code.argument(-span);
  const Expr middle = (first + code.argument(left)).apply(Op::min, last + 1);
  const Expr end = (first + code.argument(span)).apply(Op::min, last + 1);
  // The places in the two runs that a thread starts from add up to this.
  const Expr diagonal = output + middle;
  const Ids found = code.repeat(
      {(diagonal - end).apply(Op::max, first).id, output.apply(Op::min, middle).id},
      [&](const Ids& range) { return code.expr(range[0]) < code.expr(range[1]); },
      [&](const Ids& range) {
        const Expr probe = (code.expr(range[0]) + code.expr(range[1])) >> 1;
        const Ids other = table(diagonal - probe - 1);
        return code.select(precedes(other, table(probe)), {range[0], probe.id},
                           Ids{(probe + 1).id, range[1]});
      });

  Ids places{found[0], (diagonal - code.expr(found[0])).id};
  std::array heads{element(code.expr(places[0])), element(code.expr(places[1]))};
  Ids merged;
  for (std::int64_t step = 0; step < bundle; ++step) {
    const Expr a = code.expr(places[0]);
    const Expr b = code.expr(places[1]);
    const Expr takes_b = (b < end) & ((a >= middle) | precedes(heads[1], heads[0]));
    merged.append(code.select(takes_b, heads[1], heads[0]));
    const Expr next = b.where(takes_b, a) + 1;
    const Ids loaded = element(next);
    places = {a.where(takes_b, next).id, next.where(takes_b, b).id};
    heads = {code.select(takes_b, heads[0], loaded), code.select(takes_b, loaded, heads[1])};
  }
  const Array bundles = code.map("merge", bundle_of(x.dtype(), bundle), merged);
  const GraphLock lock;
  return array_of(Dense{dense_of(bundles).data, x.dtype(), {size}, size, bundles.device()});
}

/// The same for any order of the same elements.
std::uint64_t fingerprint(const Array& x) {
  Code code({&x, 1});
  ir::Id hash = code.literal(uint64, 1).id;
  for (const ir::Id leaf : code[0]) {
    const Type type = code.expr(leaf).type();
    const Expr bits = is_float(type) ? code.expr(leaf).bit_cast(unsigned_like(type)) : code.expr(leaf);
    const Expr mixed = (code.expr(hash) + bits.cast(uint64)) * 0x9E3779B97F4A7C15U;
    const Expr again = (mixed ^ (mixed >> 32)) * 0xD6E8FEB86659FD93U;
    hash = (again ^ (again >> 32)).id;
  }
  return sum(code.map("fingerprint", uint64, {hash})).item<std::uint64_t>();
}

/// With an order that contradicts itself, neighbouring threads can disagree on who takes an element.
Array checked(const Array& result, const Array& input, std::string_view name) {
  if (fingerprint(result) != fingerprint(input)) {
    fail(ErrorKind::value,
         "{}: the comparator is not a strict weak order of these elements; look for a NaN, or for <= in "
         "place of <",
         name);
  }
  return result;
}

/// `both` has the two inputs end to end.
Array merge_halves(const Array& both, std::int64_t left, const Closure& is_before, std::string_view name) {
  for (const Array& half : {Array(both[slice(_, left)]), Array(both[slice(left, _)])}) {
    if (const std::int64_t sorted = detail::sorted_until_with(half, is_before); sorted < half.size()) {
      fail(ErrorKind::value,
           "{}: both inputs must be sorted, but element {} of one is out of order; sort it first", name,
           sorted);
    }
  }
  if (left == 0 || left == both.size()) return both;
  return merge_spans(both, left, size_limit, bundle_size(both.dtype(), is_before), is_before);
}

}  // namespace

std::int64_t detail::sorted_until_with(const Array& x, const Closure& is_before) {
  const std::int64_t size = length_of(x, "is_sorted");
  if (size < 2) return size;
  const std::int64_t fall =
      find(map(zipped(std::array<Array, 2>{x[slice(1, _)], x[slice(_, -1)]}), is_before));
  return fall < 0 ? size : fall + 1;
}

std::int64_t sorted_until(const Array& x, Order order) {
  return detail::sorted_until_with(x, comparator_for(x, order));
}

bool is_sorted(const Array& x, Order order) { return sorted_until(x, order) == x.size(); }

Array merge(const Array& a, const Array& b, Order order) {
  const DeviceScope scope = beside({a, b}, "merge");
  length_of(b, "merge");
  const auto [first, second] = alike(a, b, "merge");
  return merge_halves(concat({first, second}), length_of(a, "merge"), comparator_for(first, order), "merge");
}

Array detail::merge_with(const Array& a, const Array& b, const Closure& is_before) {
  const Array both = concat({a, b});
  return checked(merge_halves(both, a.size(), is_before, "merge_with"), both, "merge_with");
}

Array detail::sort_with(const Array& x, const Closure& is_before) {
  const std::int64_t bundle = bundle_size(x.dtype(), is_before);
  Array sorted = x;
  for (std::int64_t run = 1; run < x.size(); run *= 2) {
    sorted = merge_spans(sorted, run, 2 * run, std::min(bundle, 2 * run), is_before);
  }
  return checked(sorted, x, "sort_with");
}

}  // namespace streamfuse
