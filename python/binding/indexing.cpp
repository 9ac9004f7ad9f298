// What goes between an array's brackets.
#include <cstring>

#include "array.hpp"

namespace binding {

namespace {

/// Reading one element of a larger array that is pending computes that element alone.
constexpr std::int64_t most_stored = 1 << 26;

std::span<PyObject* const> parts_of(PyObject* const& key) {
  if (!PyTuple_Check(key)) return {&key, 1};
  return {PySequence_Fast_ITEMS(key), static_cast<std::size_t>(PyTuple_GET_SIZE(key))};
}

/// Python's integers and NumPy's, and our arrays that are one.
bool is_integer(PyObject* part) {
  if (PyLong_CheckExact(part)) return true;
  if (const ArrayObject* const ours = as_ours(part)) return ours->is_one_integer();
  return PyIndex_Check(part) != 0 && !PyBool_Check(part) && PySequence_Check(part) == 0;
}

std::int64_t integer_of(PyObject* part) {
  const Py_ssize_t value = PyNumber_AsSsize_t(part, nullptr);
  if (value == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  return value;
}

/// A key that is a few integers.
struct Point {
  explicit Point(PyObject* const& key) {
    const auto parts = parts_of(key);
    is_valid = parts.size() <= integers.size() && std::ranges::all_of(parts, is_integer);
    if (is_valid) index = {integers.begin(), std::ranges::transform(parts, integers.begin(), integer_of).out};
  }

  std::array<std::int64_t, 8> integers;
  std::span<const std::int64_t> index;
  bool is_valid;
};

sf::Index index_of(PyObject* part) {
  if (is_integer(part)) return integer_of(part);
  if (part == Py_None) return sf::newaxis;
  if (part == Py_Ellipsis) return sf::ellipsis;
  if (PySlice_Check(part)) {
    Py_ssize_t start = 0;
    Py_ssize_t stop = 0;
    Py_ssize_t step = 0;
    if (PySlice_Unpack(part, &start, &stop, &step) != 0) throw nb::python_error();
    return sf::slice(start, stop, step);
  }
  if (PyFloat_Check(part) || PyUnicode_Check(part)) {
    throw sf::Error(sf::ErrorKind::index,
                    "an index is made of integers, slices, None, ..., and arrays of integers or bools");
  }
  const Array indices = as_array(part);
  // NumPy makes floats of an empty list.
  return PyList_Check(part) && indices.size() == 0 ? sf::astype(indices, sf::int64) : indices;
}

/// What a key picks, to be called without the GIL.
auto picker(const Array& array, PyObject* const& key) {
  std::optional<std::string> field;
  std::vector<sf::Index> indices;
  if (PyUnicode_Check(key)) {
    field = nb::cast<std::string>(nb::handle(key));
  } else {
    std::ranges::transform(parts_of(key), std::back_inserter(indices), index_of);
  }
  return [&array, field = std::move(field), indices = std::move(indices)] {
    return field ? array.field(*field) : array.index(indices);
  };
}

/// False if the value takes more than a plain conversion that changes nothing but a float's precision.
bool encode(PyObject* value, sf::Type type, Element& element) {
  if (const ArrayObject* const ours = as_ours(value)) {
    element = ours->element;
    return !ours->made && element.type == type;
  }
  if (type > sf::float64) return false;
  return sf::visit(type, [&]<class T>(T number) {
    const bool suits = PyLong_Check(value) || (PyFloat_CheckExact(value) && std::is_floating_point_v<T>);
    if (!suits || !nb::try_cast(nb::handle(value), number)) return false;
    std::memcpy(element.bytes.data(), &number, sizeof(T));
    return true;
  });
}

/// A Python number that no integer type holds is refused, where an array's elements would saturate.
void check_whole(PyObject* value) {
  if (!PyLong_Check(value) && !PyFloat_CheckExact(value)) return;
  if (sf::is_float(as_array(nb::int_(nb::handle(value))).dtype().type())) {
    throw sf::Error(sf::ErrorKind::value, "the number does not fit an integer type");
  }
}

}  // namespace

PyObject* get_item(PyObject* self, PyObject* key) {
  return guarded<PyObject*>(nullptr, [&] {
    const Array& array = as_ours(self)->array();
    const Point point(key);
    Element element;
    if (point.is_valid && sf::try_read(array, point.index, element.bytes.data(), element.device)) {
      element.type = array.dtype().type();
      return to_python(element).release().ptr();
    }
    const auto pick = picker(array, key);
    return to_python(released([&]() -> Array {
             Array picked = pick();
             if (!point.is_valid || picked.ndim() > 0 || picked.dtype().is_record()) return picked;
             // As in NumPy, one number is a copy. The array is stored now, so that the next is quick to read.
             if (array.size() <= most_stored) sf::eval(array);
             return sf::copy(picked);
           }))
        .release()
        .ptr();
  });
}

int set_item(PyObject* self, PyObject* key, PyObject* value) {
  return guarded(-1, [&] {
    if (value == nullptr) throw sf::Error(sf::ErrorKind::value, "an array's elements cannot be deleted");
    const Array& array = as_ours(self)->array();
    const Point point(key);
    Element element;
    if (point.is_valid && !array.dtype().is_record() && encode(value, array.dtype().type(), element) &&
        sf::try_write(array, point.index, element.bytes.data())) {
      return 0;
    }
    if (!array.dtype().is_record() && sf::is_integer(array.dtype().type())) check_whole(value);
    const bool makes_records =
        array.dtype().is_record() && !PyUnicode_Check(key) && as_ours(value) == nullptr;
    const Array source = makes_records ? as_array(nb::module_::import_("numpy").attr("array")(
                                             nb::handle(value), to_python(array.dtype())))
                                       : as_array(value);
    released([&, pick = picker(array, key)] { pick() = source; });
    return 0;
  });
}

}  // namespace binding
