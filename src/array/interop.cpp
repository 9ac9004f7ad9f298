#include <algorithm>

#include "array/write.hpp"
#include "runtime/counters.hpp"
#include "runtime/registry.hpp"

namespace streamfuse {

using namespace detail;
using runtime::place_of;

Array wrap(void* memory, const DType& dtype, const Shape& shape, Device device, const Shape& strides,
           Lender lender) {
  const std::shared_ptr<void> loan(lender.context, [release = lender.release](void* context) {
    if (release != nullptr) release(context);
  });
  Layout layout = Layout::contiguous(shape);
  if (!strides.empty() && strides.size() != shape.size()) {
    fail(ErrorKind::value, "wrap: {} strides do not suit the shape {}", strides.size(), format_shape(shape));
  }
  if (!strides.empty()) layout.strides = std::span(strides);
  if (layout.size() == 0) return allocate(dtype, shape, device);

  std::int64_t span = 1;
  for (int axis = 0; axis < layout.rank(); ++axis) {
    const std::int64_t reach = element_count(Extents{shape[axis] - 1, std::abs(layout.strides[axis])});
    span = element_count(Extents{span + reach});
    if (layout.strides[axis] < 0) layout.offset += reach;
  }
  runtime::Device& place = place_of(device);
  const std::size_t misalignment = std::bit_cast<std::uintptr_t>(memory) % place.handle_alignment();
  if (memory == nullptr || (!place.is_host() && layout.offset > 0) || misalignment % dtype.itemsize() != 0) {
    fail(ErrorKind::value,
         "wrap: the memory cannot be null, and on a GPU must be aligned to its elements and have no negative "
         "stride");
  }
  // The buffer starts where kernels can take wide loads.
  layout.offset += misalignment / dtype.itemsize();
  span += misalignment / dtype.itemsize();
  runtime::Buffer borrowed(static_cast<char*>(memory) - byte_count(layout.offset, dtype.itemsize()));
  const Array whole =
      array_of(Dense{share<runtime::Data>(place, std::move(borrowed), byte_count(span, dtype.itemsize())),
                     dtype,
                     {span},
                     span,
                     device});
  Value& value = *view_of(whole).value;
  value.is_pinned = value.data->is_pinned = true;
  value.data->loan = loan;
  value.data->is_read_only = lender.is_read_only;
  return with_layout(whole, layout);
}

RawMemory raw_memory(const Array& array) {
  const GraphLock lock;
  const ArrayState& state = settled(array);
  Value& value = is_read_only(array) && state.storage->value->is_pinned ? *state.storage->value
                                                                        : make_writable(*state.storage);
  runtime::Leases leases(place_of(value.device));
  void* const handle = leases.write(*value.data);
  value.data->history.note_read();
  value.is_pinned = value.data->is_pinned = true;
  leases.device().wait();

  const auto itemsize = static_cast<std::int64_t>(value.dtype.itemsize());
  RawMemory memory{handle, state.window.layout.offset * itemsize, {}};
  for (const std::int64_t stride : state.window.layout.strides) {
    memory.stride_bytes.push_back(stride * itemsize);
  }
  Extents leaf_offsets;
  for (const Field& field : value.dtype.fields()) {
    leaf_offsets.push_back(static_cast<std::int64_t>(field.offset));
    if (is_complex(field.type)) {
      leaf_offsets.push_back(static_cast<std::int64_t>(field.offset + (size_of(field.type) / 2)));
    }
  }
  if (state.dtype != value.dtype) {
    memory.offset_bytes +=
        std::ranges::min(leaf_offsets.view().subspan(state.window.first_leaf, state.window.leaf_count));
  }
  return memory;
}

bool is_read_only(const Array& array) {
  const GraphLock lock;
  const View view = view_of(array);
  return view.layout.repeats_elements() || (view.value->data && view.value->data->is_read_only);
}

bool shares_elements(const Array& array) {
  const GraphLock lock;
  const Shared<Storage>& storage = settled(array).storage;
  return storage->value->is_pinned || !storage.owner()->has_one_reference();
}

void* native_context(Device device) { return place_of(device).native_context(); }

void* native_stream(Device device) { return place_of(device).native_stream(); }

void launch(const std::string& source, const std::string& entry, std::int64_t groups, int group_size,
            const std::vector<Array>& arguments) {
  const GraphLock lock;
  const Device device = common_device(arguments, "launch");
  runtime::Leases leases(place_of(device));
  List<Bits, 16> words;
  for (const Array& argument : arguments) {
    const ArrayState& state = settled(argument);
    if (is_weak(argument) && is_integer(state.dtype.type())) {
      words.push_back(weak_bits(argument));
      continue;
    }
    if (is_weak(argument) || argument.device() != device ||
        !state.window.layout.is_all_of(state.storage->value->size) ||
        state.dtype != state.storage->value->dtype) {
      fail(ErrorKind::value,
           "launch: argument {} must be a C++ integer, or an array on {} that is a whole buffer; use "
           "sf::copy or Array::to",
           words.size() + 1, device.name());
    }
    words.push_back(std::bit_cast<Bits>(leases.write(*make_writable(*state.storage).data)));
  }
  ++runtime::tally.launches;
  place_of(device).run_source(source, entry, groups, group_size, words);
}

}  // namespace streamfuse
