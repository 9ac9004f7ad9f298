// The C type under streamfuse.Array, whose slots are the operations that must cost least.
#pragma once

#include "casters.hpp"

namespace binding {

/// One number that was read from an array. It becomes an array of its own only if it is used as one.
struct Element {
  alignas(8) std::array<char, 16> bytes{};
  sf::Type type = sf::boolean;
  sf::Device device;
};

struct ArrayObject {
  PyObject head;
  std::optional<Array> made;
  Element element;
  bool was_created;

  bool is_scalar() const {
    return !made || (!was_created && made->ndim() == 0 && !sf::shares_elements(*made));
  }
  bool is_one_integer() const {
    if (!made) return sf::is_integer(element.type);
    return !made->dtype().is_record() && sf::is_integer(made->dtype().type()) && made->ndim() == 0;
  }

  Array& array() {
    if (!made) made.emplace(element.bytes.data(), element.type, sf::Shape(), element.device);
    return *made;
  }
};

/// Null for any other object.
ArrayObject* as_ours(nb::handle object);
nb::object to_python(const Element& element);

/// A copy of what NumPy makes of the object.
Array upload(nb::handle object, nb::handle wanted, sf::Device device);

PyObject* get_item(PyObject* self, PyObject* key);
int set_item(PyObject* self, PyObject* key, PyObject* value);

}  // namespace binding
