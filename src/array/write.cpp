// Writes. Whatever was recorded before one keeps seeing the elements as they were.
#include "array/write.hpp"

#include "array/evaluate.hpp"
#include "array/place.hpp"
#include "runtime/registry.hpp"

namespace streamfuse {

using namespace detail;

namespace {

/// Whether computing what reads it costs less than copying it.
bool has_few_readers(const Value& value) {
  std::int64_t elements = 0;
  for (const Value::Operand& edge : value.readers) {
    elements += edge.reader->size;
    if (elements > value.size) return false;
  }
  return true;
}

/// The value, with the target's type and shape.
Array fitted(const Array& value, const Array& target) {
  if (target.dtype().is_record() ? value.dtype() != target.dtype()
                                 : value.dtype().is_record() || (is_complex(value.dtype().type()) &&
                                                                 !is_complex(target.dtype().type()))) {
    fail(ErrorKind::type, "assign: {} cannot be written to {}; take a field or a part of it",
         value.dtype().name(), target.dtype().name());
  }
  common_device(std::array{target, value}, "assign");
  const Array converted = target.dtype().is_record() ? value : as_type(value, target.dtype().type());
  Layout layout = layout_of(converted);
  while (layout.rank() > target.ndim() && layout.shape.front() == 1) {
    layout.shape.erase(layout.shape.begin());
    layout.strides.erase(layout.strides.begin());
  }
  // Broadcasting comes last, so that a value which must be computed first is no larger than it was.
  const bool may_overlap = converted.state()->storage->value == target.state()->storage->value ||
                           target.state()->storage->value->is_pinned;
  const Array separate =
      may_overlap ? copy_on(with_layout(converted, layout), target.device()) : with_layout(converted, layout);
  return with_layout(separate, layout_of(separate).broadcast(layout_of(target).shape, "assign"));
}

/// What happens where offsets repeat.
enum class Repeats : std::uint8_t { any_wins, last_wins, largest_wins };

void store(const Array& target, const Array& source, const std::optional<Array>& offsets,
           Repeats repeats = Repeats::any_wins) {
  const ArrayState& state = settled(target);
  Value& value = make_writable(*state.storage);
  plan::Reading to(value);
  static_cast<plan::Window&>(to) = state.window;
  plan::Assignment assignment{view_of(source), to};
  const View moves = offsets ? offsets_view(*offsets) : View();
  if (offsets) assignment.offsets = moves;
  perform({.shape = to.layout.shape,
           .device = value.device,
           .assignments = {assignment},
           .keeps_largest = repeats == Repeats::largest_wins,
           .in_order = repeats == Repeats::last_wins});
  if (value.is_pinned || view_of(source).value->is_pinned) runtime::place_of(value.device).wait();
}

[[noreturn]] void fail_read_only() {
  fail(ErrorKind::value,
       "assign: a broadcast view or a sliding window repeats its elements, and cannot be written; copy it "
       "first");
}

void write_view(Array& target, const Array& value) {
  const ArrayState& state = settled(target);
  if (state.window.layout.repeats_elements()) fail_read_only();
  // Python's `x[i] += y` ends by assigning the view to itself.
  if (const ArrayState& from = *value.state(); from.storage == state.storage && from.window == state.window) {
    return;
  }
  const Array source = fitted(value, target);
  if (target.size() == 0) return;
  Shared<Value>& old = state.storage->value;
  if (old->is_pinned || !state.window.layout.is_all_of(old->size) || old->dtype != state.dtype) {
    store(target, source, std::nullopt);
    return;
  }
  const Array replacement = source.device() == old->device && !old->device.is_auto()
                                ? copy(source)
                                : copy_on(source, old->device.is_auto() ? source.device() : old->device);
  old = view_of(replacement).value;
  state.storage->was_written = true;
}

/// The target's own, unless "auto" has left it on a GPU.
Device voting_device(const Array& target) {
  const Value& value = *view_of(target).value;
  const bool is_away = value.device.is_auto() && value.data && !value.data->is_on_host();
  return is_away ? Device(&value.data->nearest()) : value.device;
}

/// Of equal offsets the last wins. Where stores have no order, a vote in scratch memory finds it,
/// and then they all write its value.
void scatter(const Array& base, const Array& offsets, const Array& value, bool may_repeat) {
  Array source = fitted(value, base);
  const Device device = voting_device(base);
  const bool is_ordered = may_repeat && runtime::place_of(device).is_host();
  if (may_repeat && !is_ordered && base.size() > 1 && value.size() > 1) {
    if (base.size() > UINT32_MAX) {
      fail(ErrorKind::value, "assign: {} can write through 2^32 indices at once, not {}", device.name(),
           base.size());
    }
    const Array votes =
        with_layout(allocate(uint32, Extents{view_of(base).value->size}, device), layout_of(base));
    const Array numbers = astype(positions(layout_of(base).shape, device), uint32);
    store(votes, zeros_like(numbers), offsets);
    store(votes, numbers, offsets, Repeats::largest_wins);
    source = take(source, gather(votes, offsets));
  }
  store(base, source, offsets, is_ordered ? Repeats::last_wins : Repeats::any_wins);
}

void write_place(const Place& place, const Array& value) {
  if (place.is_read_only) fail_read_only();
  if (place.offsets) {
    scatter(place.base, *place.offsets, value, true);
    return;
  }
  const auto& selection = value.state()->selection;
  if (!place.mask || !(selection ? selection->counts == *place.mask : value.size() == 1)) {
    const Place picked = by_offsets(place);
    scatter(picked.base, picked.offsets.value_or(Array()), value, false);
    return;
  }
  Array base = place.base;
  const Array chosen =
      fitted(selection ? array_of(selection->elements, value.dtype()) : value.reshape({}), base);
  write_view(base, where(array_of(*place.mask, boolean), chosen, base));
}

/// As in NumPy, the result may narrow, but may not change its kind.
Array updated(const Array& old, const Array& result, std::string_view operation) {
  const Type from = result.dtype().type();
  const Type to = old.dtype().type();
  const auto kind = [](Type type) {
    return is_complex(type)  ? 4
           : is_float(type)  ? 3
           : is_signed(type) ? 2
                             : static_cast<int>(is_integer(type));
  };
  if (kind(from) > kind(to)) {
    fail(ErrorKind::type, "{} in place: the result is {}, which {} cannot hold; convert with sf::astype",
         operation, name_of(from), name_of(to));
  }
  if (result.ndim() > old.ndim()) layout_of(result).broadcast(layout_of(old).shape, operation);
  return result;
}

}  // namespace

Value& detail::make_writable(Storage& storage) {
  if (storage.value->data && storage.value->data->is_read_only) {
    fail(ErrorKind::value, "assign: this memory was lent as read-only; copy it first");
  }
  // Another pinned array may be the same memory.
  if (storage.value->is_pinned) FuseScope::finish();
  storage.was_written = true;
  Value& old = *storage.value;
  evaluate(old);
  if (old.is_pinned || has_few_readers(old)) {
    while (!old.readers.empty()) evaluate(*old.readers.front().reader);
  }

  const bool is_alone = old.owner->has_one_reference() && old.data.owner()->has_one_reference();
  if (!old.is_pinned && !is_alone) {
    const Shared<Value> own = plan::make_value(Value::Kind::stored, old.dtype, old.shape, old.device);
    // Under "auto" the copy is made where the elements are, and takes their history with it.
    own->become_stored(copy_for(old.device.is_auto() ? Device(&old.data->nearest()) : old.device, *old.data));
    own->data->history.paid = old.data->history.paid.load();
    own->data->history.return_paid = old.data->history.return_paid;
    storage.value = own;
  }

  storage.value->origin = {};
  return *storage.value;
}

void detail::assign_distinct(const Array& target, const Array& places, const Array& values) {
  const GraphLock lock;
  scatter(with_layout(target, {{places.size()}, {0}}), places, values, false);
}

void assign_result(Array& target, const Array& result) {
  target.assign(updated(target, result, "an operation"));
}

void Array::assign(const Array& value) {
  const GraphLock lock;
  write_view(*this, value);
}

void Indexed::operator=(const Array& value) && {  // NOLINT(misc-unconventional-assign-operator)
  const GraphLock lock;
  if (!place_) {
    Array::assign(value);
    return;
  }
  // What was picked is not wanted, and would otherwise have to be computed before the write.
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): it may be *this
  const Array source = value;
  Array::operator=(place_->base);
  write_place(*place_, source);
}

#define STREAMFUSE_IN_PLACE(symbol, function)                                         \
  Array& Array::operator symbol##=(const Array & other) {                             \
    assign(updated(*this, streamfuse::function(*this, other), #function));            \
    return *this;                                                                     \
  }                                                                                   \
  void Indexed::operator symbol##=(const Array & other)&& {                           \
    std::move(*this) = updated(*this, streamfuse::function(*this, other), #function); \
  }
STREAMFUSE_ARITHMETIC(STREAMFUSE_IN_PLACE)

}  // namespace streamfuse
