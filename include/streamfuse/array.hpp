#pragma once

#include <cstdint>
#include <streamfuse/detail/destination.hpp>
#include <streamfuse/detail/shared.hpp>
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
  Array(detail::Shared<runtime::Data> data, DType dtype, Shape shape, Device device);

  // Out of line, so that users' files do not compile them again and again.
  Array(const Array& other);
  Array(Array&& other) noexcept;
  Array& operator=(const Array& other);
  Array& operator=(Array&& other) noexcept;
  ~Array();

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

  const detail::Shared<runtime::Data>& data() const { return data_; }

 private:
  void copy_to(const DType& dtype, detail::Destination destination) const;

  detail::Shared<runtime::Data> data_;
  DType dtype_;
  Shape shape_;
  std::int64_t size_;
  Device device_;
};

namespace detail {

/// Contiguous and sized. Asking std::span spares users the time that <ranges> takes to compile.
template <class R>
concept Range = requires(R& range) { std::span(range); };

template <Range R>
using ValueOf = typename decltype(std::span(std::declval<R&>()))::value_type;

/// The array seen as elements of `wanted`: fields are matched by name, or in order for tuples.
Array view_as(const Array& array, const DType& wanted);

}  // namespace detail

/// A one-dimensional array with a copy of the range's elements.
template <detail::Range R>
Array asarray(R&& range, Device device = default_device()) {
  const std::span elements(range);
  return {elements.data(), dtype_of<detail::ValueOf<R>>(), Shape{std::ssize(elements)}, device};
}

}  // namespace streamfuse
