#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <streamfuse/array.hpp>
#include <streamfuse/detail/pipeline.hpp>

#include "array/host_elements.hpp"
#include "base/fail.hpp"
#include "runtime/data.hpp"
#include "runtime/registry.hpp"

namespace streamfuse {

namespace {

runtime::Device& place_of(Device device) { return device.is_auto() ? runtime::host() : *device.get(); }

Shared<runtime::Data> copy_of(const void* elements, std::size_t bytes, Device device) {
  return share<runtime::Data>(place_of(device), runtime::upload(place_of(device), elements, bytes), bytes);
}

}  // namespace

Array::Array() : Array(nullptr, Type::float32, {0}, Device()) {}

Array::Array(const void* elements, const DType& dtype, const Shape& shape, Device device)
    : Array(copy_of(elements, byte_count(element_count(shape), dtype.itemsize()), device), dtype, shape,
            device) {}

Array::Array(Shared<runtime::Data> data, DType dtype, Shape shape, Device device)
    : data_(std::move(data)),
      dtype_(std::move(dtype)),
      shape_(std::move(shape)),
      size_(element_count(shape_)),
      device_(device) {}

Array::Array(const Array& other) = default;
Array::Array(Array&& other) noexcept = default;
Array& Array::operator=(const Array& other) = default;
Array& Array::operator=(Array&& other) noexcept = default;
Array::~Array() = default;

Array Array::to(Device device) const {
  runtime::Device& place = place_of(device);
  if (&place == &data_->home()) return {data_, dtype_, shape_, device};
  return {share<runtime::Data>(place, data_->copy_to(place), data_->bytes()), dtype_, shape_, device};
}

Array Array::reshape(Shape shape) const {
  if (element_count(shape) != size_) {
    fail(ErrorKind::value, "reshape: {} elements do not make the shape ({})", size_, fmt::join(shape, ", "));
  }
  return {data_, dtype_, std::move(shape), device_};
}

void Array::copy_to(const DType& dtype, detail::Destination destination) const {
  const Array view = detail::view_as(*this, dtype);
  const bool same_layout =
      view.dtype().itemsize() == dtype.itemsize() &&
      std::ranges::equal(view.dtype().fields(), dtype.fields(), {}, &Field::offset, &Field::offset);
  runtime::Device& home = data_->home();
  if (!same_layout) {
    std::array sources{detail::Source{.array = view}};
    detail::write(detail::on(detail::zip(sources), Device(&home)), dtype, destination);
  } else if (size_ > 0) {
    home.download(destination.resize(destination.data, size_), data_->on(home), data_->bytes());
  }
}

void detail::read_element(const Array& array, std::span<const Scalar> indices, std::span<Scalar> fields) {
  std::int64_t position = 0;
  for (std::size_t axis = 0; axis < indices.size(); ++axis) {
    const auto index = from_bits<std::int64_t>(indices[axis].bits);
    const std::int64_t extent = array.shape()[axis];
    if (index < 0 || index >= extent) ir::raise_fault(ir::FaultKind::bad_index, index, extent);
    position = (position * extent) + index;
  }
  const char* element =
      static_cast<char*>(array.data()->on(runtime::host())) + (position * array.dtype().itemsize());
  std::ranges::transform(array.dtype().fields(), fields.begin(), [&](const Field& field) {
    return Scalar{ir::load_word(element + field.offset, {field.type, 1}, 0, 0), 0, field.type};
  });
}

}  // namespace streamfuse
