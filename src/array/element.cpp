// One element, without a kernel.
#include <cstring>

#include "array/state.hpp"
#include "runtime/registry.hpp"

namespace streamfuse {

using namespace detail;

namespace {

/// Null unless it is a number that the host can touch now.
char* address_of(const ArrayState& state, std::span<const std::int64_t> index) {
  if (state.selection || state.dtype.is_record()) return nullptr;
  const Value& value = *state.storage->value;
  const Layout& layout = state.window.layout;

  if (value.kind != Value::Kind::stored || !value.data->is_on_host() ||
      !runtime::place_of(value.device).is_host() || value.dtype.is_record() ||
      value.leaf_count != state.window.leaf_count || std::ssize(index) != layout.rank()) {
    return nullptr;
  }
  std::int64_t place = layout.offset;
  for (std::size_t axis = 0; axis < index.size(); ++axis) {
    const std::int64_t extent = layout.shape[axis];
    if (index[axis] < -extent || index[axis] >= extent) return nullptr;
    place += (index[axis] < 0 ? index[axis] + extent : index[axis]) * layout.strides[axis];
  }
  return static_cast<char*>(value.data->on_host()) + (place * state.dtype.itemsize());
}

}  // namespace

bool try_read(const Array& array, std::span<const std::int64_t> index, void* number, Device& device) {
  const GraphLock lock;
  const ArrayState& state = *array.state();
  const char* const address = address_of(state, index);
  if (address == nullptr) return false;
  std::memcpy(number, address, state.dtype.itemsize());
  device = state.storage->value->device;
  return true;
}

bool try_write(const Array& array, std::span<const std::int64_t> index, const void* number) {
  const GraphLock lock;
  const ArrayState& state = *array.state();
  char* const address = address_of(state, index);
  if (address == nullptr || state.window.layout.repeats_elements()) return false;
  const Value& value = *state.storage->value;
  if (value.is_pinned || !value.owner->has_one_reference() || !value.data.owner()->has_one_reference()) {
    return false;
  }
  value.data->keep_only(runtime::host());
  state.storage->was_written = true;
  std::memcpy(address, number, state.dtype.itemsize());
  return true;
}

}  // namespace streamfuse
