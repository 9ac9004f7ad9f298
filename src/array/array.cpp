// An Array's own members, and its ways into and out of streams.
#include <algorithm>
#include <cstring>
#include <map>

#include "array/evaluate.hpp"
#include "place/placement.hpp"
#include "runtime/registry.hpp"

namespace streamfuse {

using namespace detail;
using runtime::place_of;

namespace {

/// In one kernel.
constexpr std::size_t most_siblings = 8;

Array upload(const void* elements, const DType& dtype, const Shape& shape, Device device) {
  const Array array = allocate(dtype, shape, device);
  runtime::Data& data = *view_of(array).value->data;
  runtime::Leases leases(data.nearest());
  if (data.bytes() > 0) leases.device().upload(leases.write(data), elements, data.bytes());
  return array;
}

/// As a constant of the widest type of its kind.
Array weak_number(const void* number, Type type) {
  const Type part = real_type(type);
  Type wide = is_float(part) ? float64 : part == boolean || part == uint64 ? part : int64;
  List<Bits, 2> leaves;
  for (int index = 0; index < (is_complex(type) ? 2 : 1); ++index) {
    leaves.push_back(ir::evaluate(Op::cast, part, wide, ir::load_word(number, {part, 1}, index, 0)));
  }
  if (wide == uint64 && leaves.front() <= INT64_MAX) wide = int64;
  // Most are only ever converted, and need no value of their own.
  static auto* const stand_in = new Storage{plan::make_value(Value::Kind::constant, boolean, {}, Device())};
  Array array = is_complex(type) ? constant(complex128, leaves, {}, Device())
                                 : Array(share<ArrayState>(wide, Shared<Storage>(stand_in, nullptr)));
  array.state()->window.leaf_count = leaves.size();
  array.state()->number = leaves.front();
  return array;
}

void download(const Dense& dense, const DType& dtype, Destination destination) {
  const DType stored = view_as(dense.dtype, dtype);
  dense.data->history.note_read();
  if (stored.itemsize() != dtype.itemsize() ||
      !std::ranges::equal(stored.fields(), dtype.fields(), {}, &Field::offset, &Field::offset)) {
    std::array sources{Source{
        .array = share<Dense>(Dense{dense.data, stored, dense.shape, dense.size, Device()}).as_const()}};
    write(on(zip(sources), Device(&dense.data->nearest())), dtype, destination);
  } else if (dense.size > 0) {
    void* to =
        destination.resize != nullptr ? destination.resize(destination.data, dense.size) : destination.data;
    dense.data->download(to, dense.size * dtype.itemsize());
  }
}

/// A view is read from its value once that is stored, so that reading it again gives the same bits.
Dense read_dense(const Array& array) {
  const GraphLock lock;
  if (Value& value = *view_of(array).value; !value.is_leaf()) evaluate(value);
  return dense_of(array);
}

/// Work that is pending stays so.
void bring_home(const Array& array) {
  const GraphLock lock;
  const ArrayState& state = *array.state();
  if (state.selection || !state.storage->value->data) return;
  state.storage->value->data->history.note_read();
  state.storage->value->data->on_host();
}

/// The only element of an array of plain numbers.
Bits read_number(const Array& array) {
  if (is_weak(array)) return weak_bits(array);
  const ArrayState& state = settled(array);
  Value& value = *state.storage->value;
  if (!value.is_leaf()) evaluate(value);
  if (value.data && value.data->is_on_host() && value.dtype == state.dtype) {
    return ir::load_word(value.data->on_host(), {state.dtype.type(), 1}, state.window.layout.offset, 0);
  }
  Bits bits = 0;
  download(dense_of(array), state.dtype, {&bits, 1});
  return bits;
}

}  // namespace

Index::Index(const Array& indices) : kind(Kind::array), array(indices.state()) {}

Array::Array() : Array(allocate(float32, Extents{0}, Device())) {}
Array::Array(const void* elements, const DType& dtype, const Shape& shape, Device device)
    : Array(upload(elements, dtype, shape, device)) {}
Array::Array(const void* number, Type type) : Array(weak_number(number, type)) {}

const DType& Array::dtype() const { return state_->dtype; }
std::int64_t Array::size() const { return layout_of(*this).size(); }

Shape Array::shape() const {
  const Extents& extents = layout_of(*this).shape;
  return {extents.begin(), extents.end()};
}

int Array::ndim() const {
  const GraphLock lock;
  return state_->selection ? 1 : state_->window.layout.rank();
}

Device Array::device() const {
  const GraphLock lock;
  const auto& selection = state_->selection;
  return (selection ? selection->elements.value : state_->storage->value)->device;
}

Array Array::to(Device device) const {
  if (device == this->device()) {
    if (device.is_auto()) bring_home(*this);
    return *this;
  }
  Dense dense = read_dense(*this);
  runtime::Device& place = place_of(device);
  if (place.is_host()) dense.data->history.note_read();
  const bool stays_on_host = place.is_host() || dense.data->bytes() > place.info().largest_buffer_bytes;
  if (stays_on_host ? !dense.data->is_on_host() : &place != &dense.data->nearest()) {
    dense.data = copy_for(device, *dense.data);
  }
  dense.device = device;
  return array_of(dense);
}

Array Array::reshape(const Shape& shape) const { return streamfuse::reshape(*this, shape); }
Array Array::transpose() const { return permute_dims(*this); }
Indexed Array::operator[](const Index& only) const { return index({&only, 1}); }

void Array::copy_to(const DType& dtype, Destination destination) const {
  download(read_dense(*this), dtype, destination);
}

void Array::read_item(const DType& dtype, void* element) const {
  const GraphLock lock;
  if (size() != 1) {
    fail(ErrorKind::value,
         "only an array of one element is a number or a truth, but this one has the shape {}; use sf::all or "
         "sf::any",
         format_shape(shape()));
  }
  const auto is_plain = [](const DType& each) { return !each.is_record() && each.type() <= float64; };
  if (is_plain(dtype) && is_plain(this->dtype())) {
    const Bits bits = ir::evaluate(Op::cast, this->dtype().type(), dtype.type(), read_number(*this));
    std::memcpy(element, &bits, dtype.itemsize());
    return;
  }
  const Array on_host = array_of(read_dense(*this)).to(Device());
  const DeviceScope here{Device()};
  download(read_dense(dtype.is_record() ? on_host : as_type(on_host, dtype.type())), dtype, {element, 1});
}

void eval(std::span<const Array> arrays) {
  const GraphLock lock;
  if (arrays.size() == 1) {
    evaluate(*settled(arrays.front()).storage->value);
    return;
  }
  std::vector<View> views(arrays.size());
  std::ranges::transform(arrays, views.begin(), view_of);
  std::map<std::pair<Extents, runtime::Device*>, List<Value*>> alike;
  for (const View& view : views) {
    Value& value = *view.value;
    List<Value*>& together = alike[{value.shape, value.device.get()}];
    if (value.is_leaf()) {
      evaluate(value);
    } else if (std::ranges::count(together, &value) == 0) {
      together.push_back(&value);
    }
    if (together.size() == most_siblings) evaluate(std::exchange(together, {}));
  }
  for (const auto& [kind, together] : alike) evaluate(together);
}

std::string explain(const Array& array) {
  const GraphLock lock;
  return describe_evaluation(array);
}

Type detail::number_type(const Array& array, std::string_view operation) {
  if (array.dtype().is_record()) {
    fail(ErrorKind::type, "{}: it takes numbers, not records of {}; pick a field", operation,
         array.dtype().name());
  }
  return array.dtype().type();
}

Snapshot detail::snapshot_of(const Array& array, const DType& wanted) {
  const DType stored = view_as(array.dtype(), wanted);
  Dense dense = read_dense(array);
  dense.dtype = stored;
  return share<Dense>(std::move(dense)).as_const();
}

Source detail::source_of(const Array& array, const DType& wanted) {
  const GraphLock lock;
  const View view = lasting_view_of(array);
  const bool is_whole = view.layout.is_all_of(view.value->size) && view.value->dtype == array.dtype();
  if (is_whole || array.dtype() != wanted || view.layout.size() == 0) {
    return {.array = snapshot_of(array, wanted)};
  }
  evaluate(*view.value);
  return {.generator = generator_of(view), .elements = {nullptr, view.layout.size()}};
}

Array detail::to_array(const Pipeline& input, const DType& dtype) { return array_of(to_dense(input, dtype)); }

}  // namespace streamfuse
