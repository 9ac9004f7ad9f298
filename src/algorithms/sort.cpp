// Every sort by keys comes down to the device's, which takes numbers with a payload of one word.
#include "algorithms/sort.hpp"

#include <algorithm>
#include <bit>

#include "algorithms/order.hpp"

namespace streamfuse {

using namespace detail;

namespace {

bool is_plain(const DType& dtype) { return !dtype.is_record() && !is_complex(dtype.type()); }
bool is_word(const DType& dtype) { return dtype.itemsize() <= 8 && std::has_single_bit(dtype.itemsize()); }

Device device_for(const Array& keys, const Sorting& how) {
  List<Array, 3> operands{keys};
  if (how.payload != nullptr) operands.push_back(*how.payload);
  if (how.segments != nullptr) operands.push_back(how.segments->offsets);
  return common_device(operands, "sort");
}

Keyed sort_on_device(const Array& keys, const Sorting& how) {
  const Device device = device_for(keys, how);
  const Extents shape = layout_of(keys).shape;
  const std::int64_t size = keys.size();
  const bool carries = how.wants_positions || how.payload != nullptr;
  const DType carried = how.payload != nullptr ? how.payload->dtype() : int64;
  if (size == 0) {
    return {how.wants_keys ? allocate(keys.dtype(), shape, device) : keys,
            carries ? allocate(carried, shape, device) : keys};
  }

  const Segments* const segments = how.segments;
  runtime::KeySort sort{.type = keys.dtype().type(),
                        .descending = how.order.is_descending,
                        .size = size,
                        .payload_bytes = carried.itemsize(),
                        .segments = segments != nullptr ? segments->count : size / shape.back(),
                        .longest = segments != nullptr ? segments->longest : shape.back(),
                        .first_wanted = how.first_wanted,
                        .end_wanted = how.end_wanted};
  List<std::pair<Readable, void**>, 3> inputs;
  List<place::Access, 3> operands;
  // Until it is placed, a handle only says that it is wanted.
  void* const wanted = &sort;
  const auto read = [&](const Array& input, void*& handle) {
    handle = wanted;
    operands.push_back(
        inputs.emplace_back(Readable(input, device, place::Access::Role::input), &handle).first.operand());
  };
  read(keys, sort.keys);
  if (how.payload != nullptr) read(*how.payload, sort.payload);
  if (segments != nullptr) read(segments->offsets, sort.offsets);
  if (how.wants_keys) sort.sorted = wanted;
  if (carries) sort.sorted_payload = wanted;

  const std::size_t itemsize =
      (how.wants_keys ? keys.dtype().itemsize() : 0) + (carries ? carried.itemsize() : 0);
  return place::run(
      {.named = device, .operands = operands, .result_bytes = byte_count(size, itemsize), .sort = &sort},
      [&](place::Attempt& attempt) {
        for (const auto& [input, handle] : inputs) *handle = input.handle(attempt.leases());
        const auto output = [&](const DType& dtype, void*& handle) {
          if (handle == nullptr) return keys;
          Fresh made = fresh(attempt, dtype, shape, device);
          handle = made.handle;
          return std::move(made.array);
        };
        Keyed sorted{output(keys.dtype(), sort.sorted), output(carried, sort.sorted_payload)};
        attempt.sort(sort);
        return sorted;
      });
}

/// `order` has a sort's positions.
Array arranged(const Array& x, const Array& order, const Segments* segments) {
  if (order.size() == 0) return copy(x);
  if (segments != nullptr || order.ndim() == 1) return pick(x, order);
  Extents rows = layout_of(order).shape;
  const std::int64_t length = std::exchange(rows.back(), 1);
  return pick(x, order + (positions(rows, order.device()) * length));
}

/// The keys' ranks side by side in words of up to 64 bits, as pending arrays, the least significant first.
std::vector<Array> words_of(std::span<const SortKey> keys) {
  List<Array> operands;
  for (const SortKey& key : keys) operands.push_back(key.values);
  std::vector<Array> words;
  for (std::size_t taken = 0, count = 1; taken < count;) {
    Code code(operands);
    Ids ranks;
    for (std::size_t key = 0; key < keys.size(); ++key) {
      ranks.append(ranks_of(code, operands[key].dtype(), code[key], keys[key].order));
    }
    count = ranks.size();
    ir::Id word = code.literal(uint64, 0).id;
    int bits = 0;
    for (; taken < count; ++taken) {
      const Expr rank = code.expr(ranks[count - 1 - taken]);
      if (bits + bit_width(rank.type()) > 64) break;
      word = (code.expr(word) | (rank.cast(uint64) << bits)).id;
      bits += bit_width(rank.type());
    }
    const Type type = bits <= 32 ? uint32 : uint64;
    words.push_back(code.map("sort key", type, {code.expr(word).cast(type).id}));
  }
  return words;
}

/// A stable sort by each word in turn.
Array order_by(std::span<const SortKey> keys, const Segments* segments) {
  std::vector<Array> words = words_of(keys);
  Array order = sort_on_device(std::exchange(words.front(), {}),
                               {.wants_keys = false, .wants_positions = true, .segments = segments})
                    .values;
  for (Array& word : std::span(words).subspan(1)) {
    const Array next = stored(arranged(std::exchange(word, {}), order, segments));
    order = sort_on_device(next, {.wants_keys = false, .payload = &order, .segments = segments}).values;
  }
  return order;
}

Keyed sort_in_segments(const Array& keys, const Array& offsets, Sorting how, std::string_view name) {
  const DeviceScope scope = beside({keys, offsets, how.payload != nullptr ? *how.payload : keys}, name);
  const Segments segments = segments_of(offsets, length_of(keys, name), name);
  how.segments = &segments;
  return sort_keys(keys, how);
}

}  // namespace

Keyed detail::sort_keys(const Array& keys, const Sorting& how) {
  if (is_plain(keys.dtype()) && (how.payload == nullptr || is_word(how.payload->dtype()))) {
    return sort_on_device(keys, how);
  }
  const DeviceScope scope(device_for(keys, how));
  Keyed sorted{keys, keys};
  if (is_plain(keys.dtype())) {
    sorted = sort_on_device(keys, {how.order, how.wants_keys, true, nullptr, how.segments});
  } else {
    sorted.values = order_by(std::array{SortKey{keys, how.order}}, how.segments);
    if (how.wants_keys) sorted.keys = stored(arranged(keys, sorted.values, how.segments));
  }
  if (how.payload != nullptr) sorted.values = stored(arranged(*how.payload, sorted.values, how.segments));
  return sorted;
}

Array detail::axis_last(const Array& x, OptionalAxis axis, std::string_view name) {
  if (!axis) return flat(x);
  const int rank = x.ndim();
  return normalize_axis(*axis, rank, name) == rank - 1 ? x : moveaxis(x, *axis, -1);
}

Array detail::axis_back(const Array& x, OptionalAxis axis) {
  return !axis || *axis == -1 ? x : moveaxis(x, -1, *axis);
}

Array sort(const Array& x, OptionalAxis axis, Order order) {
  return axis_back(sort_keys(axis_last(x, axis, "sort"), {order}).keys, axis);
}

Array argsort(const Array& x, OptionalAxis axis, Order order) {
  return axis_back(sort_keys(axis_last(x, axis, "argsort"), {order, false, true}).values, axis);
}

Keyed sort_by_key(const Array& keys, const Array& values, int axis, Order order) {
  const Array rows = axis_last(keys, axis, "sort_by_key");
  if (keys.ndim() == 1 && values.ndim() > 1 && values.shape().front() == keys.size()) {
    const DeviceScope scope = beside({keys, values}, "sort_by_key");
    const Keyed sorted = sort_keys(rows, {order, true, true});
    return {sorted.keys, stored(take(values, sorted.values, 0))};
  }
  if (keys.shape() != values.shape()) {
    fail(ErrorKind::value, "sort_by_key: the values' shape {} does not match the keys' {}",
         format_shape(values.shape()), format_shape(keys.shape()));
  }
  const Array payload = axis_last(values, axis, "sort_by_key");
  const Keyed sorted = sort_keys(rows, {.order = order, .payload = &payload});
  return {axis_back(sorted.keys, axis), axis_back(sorted.values, axis)};
}

Array argsort_by(const std::vector<SortKey>& keys, int axis) {
  if (keys.empty()) fail(ErrorKind::value, "argsort_by: it needs at least one key");
  std::vector<SortKey> rows = keys;
  for (SortKey& key : rows) {
    if (key.values.shape() != keys.front().values.shape()) {
      fail(ErrorKind::value, "argsort_by: the keys must have one shape, but have {} and {}",
           format_shape(keys.front().values.shape()), format_shape(key.values.shape()));
    }
    key.values = axis_last(key.values, axis, "argsort_by");
  }
  return axis_back(order_by(rows, nullptr), axis);
}

Array sort_segments(const Array& x, const Array& offsets, Order order) {
  return sort_in_segments(x, offsets, {order}, "sort_segments").keys;
}

Array argsort_segments(const Array& x, const Array& offsets, Order order) {
  return sort_in_segments(x, offsets, {order, false, true}, "argsort_segments").values;
}

Keyed sort_segments_by_key(const Array& keys, const Array& values, const Array& offsets, Order order) {
  const Array payload = alongside(values, keys, "sort_segments_by_key");
  return sort_in_segments(keys, offsets, {.order = order, .payload = &payload}, "sort_segments_by_key");
}

Partition partition(const Array& x, const Array& mask) {
  const DeviceScope scope = beside({x, mask}, "partition");
  const Array flags = stored(as_type(alongside(mask, x, "partition"), boolean));
  const Array elements = stored(x);
  const Array front = elements[flags];
  return {concat({front, elements[!flags]}), front.size()};
}

/// Ties among 64 random bits are too rare to favour any order.
Array permutation(std::int64_t size, Random& random) {
  return argsort(tabulate({size}, [draw = random.draw()](auto index) {
    const auto words = draw.bits(index);
    return (cast<std::uint64_t>(words[1]) << 32) | cast<std::uint64_t>(words[0]);
  }));
}

Array shuffle(const Array& x, Random& random, int axis) {
  const DeviceScope scope(common_device({&x, 1}, "shuffle"));
  const std::int64_t length = layout_of(x).shape[normalize_axis(axis, x.ndim(), "shuffle")];
  return stored(take(x, permutation(length, random), axis));
}

}  // namespace streamfuse
