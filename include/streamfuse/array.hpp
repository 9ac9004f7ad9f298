#pragma once

#include <cstdint>
#include <iosfwd>
#include <span>
#include <streamfuse/detail/destination.hpp>
#include <streamfuse/device.hpp>
#include <streamfuse/dtype.hpp>
#include <streamfuse/index.hpp>
#include <streamfuse/record.hpp>
#include <streamfuse/scope.hpp>
#include <vector>

namespace streamfuse {

using Shape = std::vector<std::int64_t>;

class Indexed;

// X(the operator, its function)
// clang-format off
#define STREAMFUSE_ARITHMETIC(X) \
  X(+, add) X(-, subtract) X(*, multiply) X(/, divide) X(%, remainder) X(&, bitwise_and) X(|, bitwise_or) \
  X(^, bitwise_xor) X(<<, bitwise_left_shift) X(>>, bitwise_right_shift)
// clang-format on

/// N-dimensional elements on a device. Operations are recorded, and run fused when a result is read.
/// As in Python, copying or assigning an Array gives another name for the same elements; sf::copy
/// gives new ones, and `assign` writes.
class Array {
 public:
  /// An empty float32 array.
  Array();
  /// Copies host memory to `device`.
  Array(const void* elements, const DType& dtype, const Shape& shape, Device device = default_device());
  /// As Python's numbers do, it takes the type of an array beside it, within its kind.
  template <class T>
    requires Number<T> || ComplexNumber<T>
  Array(T number) : Array(&number, dtype_of<T>().type()) {}
  explicit Array(detail::Shared<detail::ArrayState> state) : state_(std::move(state)) {}

  Array(const Array&) = default;
  Array(Array&&) noexcept = default;
  Array& operator=(const Array&) & = default;
  Array& operator=(Array&&) & noexcept = default;
  ~Array() = default;

  const DType& dtype() const;
  /// For a selection by a mask or a repeat, these two compute it.
  Shape shape() const;
  std::int64_t size() const;
  int ndim() const;
  /// The device that it was put on, or "auto" if none was named, wherever its elements are for now.
  Device device() const;

  /// The same elements on another device. "auto" brings them to host memory.
  Array to(Device device) const;
  /// A view, unless the elements would have to move. One extent may be -1.
  Array reshape(const Shape& shape) const;
  /// A view with the axes reversed.
  Array transpose() const;

  template <class... Indices>
  Indexed operator()(const Indices&... indices) const;
  Indexed operator[](const Index& only) const;
  Indexed index(std::span<const Index> indices) const;
  /// A view of one member of each record: "price", "corner.x", "corner" or "weights[2]".
  Indexed field(std::string_view name) const;

  /// Writes `value`, broadcast and converted, to these elements.
  void assign(const Array& value);

#define STREAMFUSE_IN_PLACE(symbol, function) Array& operator symbol##=(const Array & other);
  STREAMFUSE_ARITHMETIC(STREAMFUSE_IN_PLACE)
#undef STREAMFUSE_IN_PLACE

  /// All the elements. T is the dtype's C++ type, or, for records, any that sf::stream<T> accepts.
  template <class T>
  std::vector<T> to_vector() const {
    return detail::fill_vector<T>([&](detail::Destination to) { copy_to(dtype_of<T>(), to); });
  }

  /// The only element. A number is converted to T.
  template <class T>
  T item() const {
    T element{};
    read_item(dtype_of<T>(), &element);
    return element;
  }

  /// The elements as they are stored, in row-major order, to host memory that has room for them.
  void copy_to(void* memory) const { copy_to(dtype(), {memory, size()}); }

  explicit operator bool() const { return item<bool>(); }

  const detail::Shared<detail::ArrayState>& state() const { return state_; }

 private:
  Array(const void* number, Type type);
  void copy_to(const DType& dtype, detail::Destination destination) const;
  void read_item(const DType& dtype, void* element) const;

  detail::Shared<detail::ArrayState> state_;
};

namespace detail {
struct Place;
}

/// What indexing gives. Assigning to it there and then writes to the array that was indexed, even
/// through a mask or an array of indices; once it has a name, it is just an Array.
class Indexed : public Array {
 public:
  Indexed(Array elements, detail::Shared<const detail::Place> place)
      : Array(std::move(elements)), place_(std::move(place)) {}
  Indexed(const Indexed&) = default;
  ~Indexed() = default;

  // NOLINTBEGIN(misc-unconventional-assign-operator)
  void operator=(const Array& value) &&;
  void operator=(const Indexed& value) && { std::move(*this) = static_cast<const Array&>(value); }
  Array& operator=(const Array& other) & { return Array::operator=(other); }
  Array& operator=(const Indexed& other) & { return Array::operator=(other); }
  // NOLINTEND(misc-unconventional-assign-operator)
  void assign(const Array& value) && { std::move(*this) = value; }
  void assign(const Array& value) & { Array::assign(value); }

#define STREAMFUSE_IN_PLACE(symbol, function)    \
  void operator symbol##=(const Array& other)&&; \
  Array& operator symbol##=(const Array & other)& { return Array::operator symbol##=(other); }
  STREAMFUSE_ARITHMETIC(STREAMFUSE_IN_PLACE)
#undef STREAMFUSE_IN_PLACE

 private:
  detail::Shared<const detail::Place> place_;  ///< Null for a view.
};

template <class... Indices>
Indexed Array::operator()(const Indices&... indices) const {
  const std::array<Index, sizeof...(Indices)> list{Index(indices)...};
  return index(list);
}

/// Computes them now. Those of one shape share a pass.
void eval(std::span<const Array> arrays);

template <std::derived_from<Array>... Arrays>
void eval(const Arrays&... arrays) {
  eval(std::array<Array, sizeof...(Arrays)>{arrays...});
}

/// The kernels that reading it would run, the bytes that each moves, and why it ends where it does.
std::string explain(const Array& array);

/// As NumPy prints it.
std::string to_string(const Array& array);
std::ostream& operator<<(std::ostream& output, const Array& array);

namespace detail {

/// Contiguous and sized. Asking std::span spares users the time that <ranges> takes to compile.
template <class R>
concept Range = requires(R& range) { std::span(range); };

template <Range R>
using ValueOf = typename decltype(std::span(std::declval<R&>()))::value_type;

/// The array as it is now, read as elements of `wanted`: fields are matched by name, or in order for tuples.
Snapshot snapshot_of(const Array& array, const DType& wanted);

}  // namespace detail

/// A one-dimensional array with a copy of the range's elements.
template <detail::Range R>
Array asarray(R&& range, Device device = default_device()) {
  const std::span elements(range);
  return {elements.data(), dtype_of<detail::ValueOf<R>>(), Shape{std::ssize(elements)}, device};
}

template <class T>
Array asarray(std::initializer_list<T> elements, Device device = default_device()) {
  return asarray(std::span(elements), device);
}

/// A number, as an array of its own type with no dimensions.
template <class T>
  requires Number<T> || ComplexNumber<T>
Array asarray(T number, Device device = default_device()) {
  return {&number, dtype_of<T>(), Shape(), device};
}

}  // namespace streamfuse
