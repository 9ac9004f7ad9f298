#pragma once

#include <cstdint>
#include <memory>
#include <ranges>
#include <streamfuse/detail/destination.hpp>
#include <streamfuse/device.hpp>
#include <streamfuse/record.hpp>
#include <streamfuse/scope.hpp>
#include <vector>

namespace streamfuse {

namespace runtime {
class Data;
}

using Shape = std::vector<std::int64_t>;

/// Elements that stay on their device between calls, in row-major order. Copies of an Array share
/// its data.
class Array {
 public:
  /// An empty float32 array.
  Array();

  /// Copies host memory to `device`.
  Array(const void* elements, const DType& dtype, const Shape& shape, Device device = default_device());
  Array(std::shared_ptr<runtime::Data> data, DType dtype, Shape shape, Device device);

  const DType& dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  std::int64_t size() const { return size_; }

  /// The device that it was put on, or "auto" if none was named and it is in host memory.
  Device device() const { return device_; }

  /// The same elements on another device. "auto" brings them to host memory.
  Array to(Device device) const;

  /// The same elements under another shape, with no copy.
  Array reshape(Shape shape) const;

  /// All the elements. T is the dtype's C++ type, or, for records, any that sf::stream<T> accepts.
  template <class T>
  std::vector<T> to_vector() const {
    return detail::fill_vector<T>([&](detail::Destination to) { copy_to(dtype_of<T>(), to); });
  }

  const std::shared_ptr<runtime::Data>& data() const { return data_; }

 private:
  void copy_to(const DType& dtype, detail::Destination destination) const;

  std::shared_ptr<runtime::Data> data_;
  DType dtype_;
  Shape shape_;
  std::int64_t size_;
  Device device_;
};

namespace detail {

template <class R>
concept Range = std::ranges::contiguous_range<R> && std::ranges::sized_range<R>;

/// The array seen as elements of `wanted`: fields are matched by name, or in order for tuples.
Array view_as(const Array& array, const DType& wanted);

}  // namespace detail

/// A one-dimensional array with a copy of the range's elements.
template <detail::Range R>
Array asarray(R&& range, Device device = default_device()) {
  return {std::ranges::data(range), dtype_of<std::ranges::range_value_t<R>>(),
          Shape{static_cast<std::int64_t>(std::ranges::size(range))}, device};
}

}  // namespace streamfuse
