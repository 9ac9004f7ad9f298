// What the library's arguments and results are in Python. A dtype is NumPy's, and a device is its name.
#pragma once

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "call.hpp"

namespace binding {

using sf::Array;

/// Nothing for an object that is neither ours, nor a number, nor NumPy's, nor a list or a tuple.
std::optional<Array> as_operand(nb::handle object);
/// The same, and a copy of whatever else NumPy can make an array of.
Array as_array(nb::handle object);
nb::object to_python(Array array);

/// A result with no dimensions is like one of NumPy's scalars, which `+=` replaces rather than changes,
/// unless it is a view or was made as one of these.
struct Created {
  Array array;
};
nb::object to_python(Created created);

sf::DType as_dtype(nb::handle object);
nb::object to_python(const sf::DType& dtype);

/// One integer, or a sequence of them.
sf::Shape as_integers(nb::handle object);
nb::object to_python(const sf::Shape& shape);

void bind_array(nb::module_& module);
void bind_memory(nb::module_& module);
void bind_functions(nb::module_& module);
void bind_algorithms(nb::module_& module);
void bind_graphs(nb::module_& module);
void bind_math(nb::module_& module);
void bind_streams(nb::module_& module);

}  // namespace binding

namespace nanobind::detail {

/// For a type that has no default value. An object that does not convert is the wrong type for the call.
template <class T>
struct converting_caster {
  using Value = T;
  template <class U>
  using Cast = movable_cast_t<U>;
  template <class U>
  static constexpr bool can_cast() {
    return true;
  }

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    try {
      held.emplace(type_caster<T>::convert(source));
    } catch (const streamfuse::Error& error) {
      if (error.kind() != streamfuse::ErrorKind::type) failure = std::current_exception();
    } catch (const std::exception&) {
      return false;
    }
    return held || failure;
  }

  explicit operator T&() {
    if (!held) std::rethrow_exception(failure);
    return *held;
  }
  explicit operator T&&() { return std::move(operator T&()); }

  std::optional<T> held;
  std::exception_ptr failure;  ///< The right type with a bad value, such as a device that is not there.
};

// NOLINTBEGIN(bugprone-exception-escape): only a lack of memory would throw
template <>
struct type_caster<streamfuse::Array> : converting_caster<streamfuse::Array> {
  static constexpr auto Name = io_name("object", "streamfuse.Array");
  static streamfuse::Array convert(handle source) { return binding::as_array(source); }
  static handle from_cpp(streamfuse::Array array, rv_policy, cleanup_list*) noexcept {
    return binding::to_python(std::move(array)).release();
  }
};

template <>
struct type_caster<binding::Created> {
  static constexpr auto Name = const_name("streamfuse.Array");
  static handle from_cpp(binding::Created created, rv_policy, cleanup_list*) noexcept {
    return binding::to_python(std::move(created)).release();
  }
};

template <>
struct type_caster<streamfuse::DType> : converting_caster<streamfuse::DType> {
  static constexpr auto Name = io_name("numpy.typing.DTypeLike", "numpy.dtype[typing.Any]");
  static streamfuse::DType convert(handle source) { return binding::as_dtype(source); }
};

template <>
struct type_caster<streamfuse::Type> : converting_caster<streamfuse::Type> {
  static constexpr auto Name = type_caster<streamfuse::DType>::Name;
  static streamfuse::Type convert(handle source) { return binding::as_dtype(source).type(); }
  static handle from_cpp(streamfuse::Type type, rv_policy, cleanup_list*) noexcept {
    return binding::to_python(streamfuse::DType(type)).release();
  }
};

template <>
struct type_caster<streamfuse::Shape> : converting_caster<streamfuse::Shape> {
  static constexpr auto Name = io_name("int | collections.abc.Sequence[int]", "tuple[int, ...]");
  static streamfuse::Shape convert(handle source) { return binding::as_integers(source); }
  static handle from_cpp(const streamfuse::Shape& shape, rv_policy, cleanup_list*) noexcept {
    return binding::to_python(shape).release();
  }
};

template <>
struct type_caster<streamfuse::Axes> : converting_caster<streamfuse::Axes> {
  static constexpr auto Name = const_name("int | collections.abc.Sequence[int]");
  static streamfuse::Axes convert(handle source) {
    if (source.is_none()) return {};
    std::vector<int> axes;
    for (const std::int64_t axis : binding::as_integers(source)) {
      axes.push_back(std::clamp<std::int64_t>(axis, INT_MIN, INT_MAX));
    }
    return axes;
  }
};

template <>
struct type_caster<streamfuse::Device> : converting_caster<streamfuse::Device> {
  static constexpr auto Name = const_name("str");
  static streamfuse::Device convert(handle source) {
    return source.is_none() ? streamfuse::default_device()
                            : streamfuse::Device(cast<std::string_view>(source));
  }
  static handle from_cpp(streamfuse::Device device, rv_policy, cleanup_list*) noexcept {
    return str(device.name().c_str()).release();
  }
};

template <>
struct type_caster<streamfuse::Order> : converting_caster<streamfuse::Order> {
  static constexpr auto Name = const_name("bool");
  static streamfuse::Order convert(handle source) {
    return streamfuse::Order(static_cast<bool>(bool_(source)));
  }
};

template <>
struct type_caster<std::vector<streamfuse::Array>>
    : list_caster<std::vector<streamfuse::Array>, streamfuse::Array> {
  static constexpr auto Name = io_name("collections.abc.Sequence[object]", "tuple[streamfuse.Array, ...]");
  static handle from_cpp(const std::vector<streamfuse::Array>& arrays, rv_policy, cleanup_list*) noexcept {
    list items;
    for (const streamfuse::Array& array : arrays) items.append(binding::to_python(array));
    return nanobind::tuple(items).release();
  }
};
// NOLINTEND(bugprone-exception-escape)

}  // namespace nanobind::detail
