#include "array.hpp"

#include <complex>
#include <cstring>

namespace binding {

namespace {

PyTypeObject* base_type = nullptr;
/// The subclass that has the methods.
PyTypeObject* array_type = nullptr;
nb::handle numpy_types;

ArrayObject& self_of(PyObject* object) { return *reinterpret_cast<ArrayObject*>(object); }

nb::object make_object(std::optional<Array> array, const Element& element) {
  PyObject* const object = array_type->tp_alloc(array_type, 0);
  if (object == nullptr) throw nb::python_error();
  std::construct_at(&self_of(object).made, std::move(array));
  self_of(object).element = element;
  return nb::steal(object);
}

void destroy(PyObject* object) {
  PyTypeObject* const type = Py_TYPE(object);
  std::destroy_at(&self_of(object).made);
  type->tp_free(object);
  Py_DECREF(type);
}

/// One that no integer type holds counts as a float.
Array from_integer(PyObject* number) {
  int overflow = 0;
  const std::int64_t value = PyLong_AsLongLongAndOverflow(number, &overflow);
  if (overflow == 0) return value;
  std::uint64_t large = 0;
  return nb::try_cast(nb::handle(number), large) ? Array(large)
                                                 : Array(nb::cast<double>(nb::float_(nb::handle(number))));
}

template <Array (*Function)(const Array&)>
PyObject* unary(PyObject* self) {
  return guarded<PyObject*>(nullptr, [&] {
    return to_python(released([x = self_of(self).array()] { return Function(x); })).release().ptr();
  });
}

template <Array (*Function)(const Array&, const Array&)>
PyObject* binary(PyObject* left, PyObject* right) {
  return guarded<PyObject*>(nullptr, [&] {
    const auto a = as_operand(left);
    const auto b = as_operand(right);
    if (!a || !b) return Py_NewRef(Py_NotImplemented);
    return to_python(released([&] { return Function(*a, *b); })).release().ptr();
  });
}

template <Array (*Function)(const Array&, const Array&)>
PyObject* in_place(PyObject* self, PyObject* other) {
  return guarded<PyObject*>(nullptr, [&] {
    const auto operand = self_of(self).is_scalar() ? std::nullopt : as_operand(other);
    if (!operand) return Py_NewRef(Py_NotImplemented);
    released([&, &target = self_of(self).array()] { sf::assign_result(target, Function(target, *operand)); });
    return Py_NewRef(self);
  });
}

/// A list times an integer repeats the list.
PyObject* multiply(PyObject* left, PyObject* right) {
  const auto repeats = [](PyObject* sequence, PyObject* count) {
    return (PyList_Check(sequence) || PyTuple_Check(sequence)) && self_of(count).is_scalar() &&
           self_of(count).is_one_integer();
  };
  return repeats(left, right) || repeats(right, left) ? Py_NewRef(Py_NotImplemented)
                                                      : binary<sf::multiply>(left, right);
}

template <PyObject* (*Slot)(PyObject*, PyObject*)>
PyObject* without_modulus(PyObject* base, PyObject* exponent, PyObject* modulus) {
  return modulus == Py_None ? Slot(base, exponent) : Py_NewRef(Py_NotImplemented);
}

PyObject* compare(PyObject* left, PyObject* right, int operation) {
  static constexpr std::array slots{binary<sf::less>,      binary<sf::less_equal>, binary<sf::equal>,
                                    binary<sf::not_equal>, binary<sf::greater>,    binary<sf::greater_equal>};
  if (right != Py_None || (operation != Py_EQ && operation != Py_NE)) return slots[operation](left, right);
  return guarded<PyObject*>(nullptr, [&] {
    return to_python(sf::full_like(self_of(left).array(), operation == Py_NE, sf::boolean)).release().ptr();
  });
}

nb::object number_of(const Element& element) {
  const auto as = [&]<class T>(T value) {
    std::memcpy(static_cast<void*>(&value), element.bytes.data(), sizeof(T));
    return value;
  };
  if (sf::is_complex(element.type)) {
    const std::complex<double> z = element.type == sf::complex64
                                       ? std::complex<double>(as(std::complex<float>()))
                                       : as(std::complex<double>());
    return nb::steal(PyComplex_FromDoubles(z.real(), z.imag()));
  }
  if (element.type == sf::float16) return nb::float_(PyFloat_Unpack2(element.bytes.data(), 1));
  return sf::visit(element.type, [&](auto zero) { return nb::cast(as(zero)); });
}

/// The only element, as a Python number.
nb::object item_of(ArrayObject& self) {
  if (!self.made) return number_of(self.element);
  const Array& array = *self.made;
  if (array.dtype().is_record()) return nb::module_::import_("numpy").attr("asarray")(array).attr("item")();
  Element element{.type = array.dtype().type(), .device = {}};
  released([&] {
    if (array.size() != 1) static_cast<void>(array.item<bool>());
    array.copy_to(element.bytes.data());
  });
  return number_of(element);
}

template <PyObject* (*Convert)(PyObject*)>
PyObject* to_number(PyObject* self) {
  return guarded<PyObject*>(nullptr, [&] { return Convert(item_of(self_of(self)).ptr()); });
}

PyObject* to_index(PyObject* self) {
  return guarded<PyObject*>(nullptr, [&] {
    ArrayObject& object = self_of(self);
    if (!object.is_one_integer()) {
      throw sf::Error(sf::ErrorKind::type, "only an integer array with no dimensions is an index");
    }
    return item_of(object).release().ptr();
  });
}

int truth(PyObject* self) {
  return guarded(-1, [&] { return PyObject_IsTrue(item_of(self_of(self)).ptr()); });
}

PyObject* item(PyObject* self, PyObject* /*unused*/) {
  return guarded<PyObject*>(nullptr, [&] { return item_of(self_of(self)).release().ptr(); });
}

Py_ssize_t length(PyObject* self) {
  return guarded<Py_ssize_t>(-1, [&] {
    const sf::Shape shape = released([&array = self_of(self).array()] { return array.shape(); });
    if (shape.empty()) throw sf::Error(sf::ErrorKind::type, "an array with no dimensions has no length");
    return shape.front();
  });
}

template <auto Member>
PyObject* property(PyObject* self, void* /*unused*/) {
  return guarded<PyObject*>(nullptr, [&] {
    const auto value = released([&array = self_of(self).array()] { return (array.*Member)(); });
    if constexpr (std::is_same_v<decltype(value), const sf::DType>) {
      return to_python(value).release().ptr();
    } else {
      return nb::cast(value).release().ptr();
    }
  });
}

PyType_Slot slot(int number, auto* target) { return {number, reinterpret_cast<void*>(target)}; }

std::vector<PyType_Slot> slots() {
  static std::array properties{
      PyGetSetDef{"shape", property<&Array::shape>, nullptr, "The extent of each axis.", nullptr},
      PyGetSetDef{"size", property<&Array::size>, nullptr, "The number of elements.", nullptr},
      PyGetSetDef{"ndim", property<&Array::ndim>, nullptr, "The number of axes.", nullptr},
      PyGetSetDef{"dtype", property<&Array::dtype>, nullptr, "The elements' type, as a NumPy dtype.",
                  nullptr},
      PyGetSetDef{"device", property<&Array::device>, nullptr, "The name of its device.", nullptr},
      PyGetSetDef{}};
  static std::array methods{PyMethodDef{"item", item, METH_NOARGS, "The only element, as a Python number."},
                            PyMethodDef{}};
#define OPERATOR(name, function) \
  slot(Py_nb_##name, binary<sf::function>), slot(Py_nb_inplace_##name, in_place<sf::function>)
  return {OPERATOR(add, add),
          OPERATOR(subtract, subtract),
          slot(Py_nb_multiply, multiply),
          slot(Py_nb_inplace_multiply, in_place<sf::multiply>),
          OPERATOR(true_divide, divide),
          OPERATOR(floor_divide, floor_divide),
          OPERATOR(remainder, remainder),
          OPERATOR(and, bitwise_and),
          OPERATOR(or, bitwise_or),
          OPERATOR(xor, bitwise_xor),
          OPERATOR(lshift, bitwise_left_shift),
          OPERATOR(rshift, bitwise_right_shift),
          OPERATOR(matrix_multiply, matmul),
          slot(Py_nb_power, without_modulus<binary<sf::pow>>),
          slot(Py_nb_inplace_power, without_modulus<in_place<sf::pow>>),
          slot(Py_nb_negative, unary<sf::negative>),
          slot(Py_nb_positive, unary<sf::positive>),
          slot(Py_nb_absolute, unary<sf::abs>),
          slot(Py_nb_invert, unary<sf::bitwise_invert>),
          slot(Py_tp_richcompare, compare),
          slot(Py_nb_bool, truth),
          slot(Py_nb_int, to_number<PyNumber_Long>),
          slot(Py_nb_float, to_number<PyNumber_Float>),
          slot(Py_nb_index, to_index),
          slot(Py_mp_subscript, get_item),
          slot(Py_mp_ass_subscript, set_item),
          slot(Py_mp_length, length),
          slot(Py_tp_getset, properties.data()),
          slot(Py_tp_methods, methods.data()),
          slot(Py_tp_dealloc, destroy),
          PyType_Slot{}};
#undef OPERATOR
}

}  // namespace

ArrayObject* as_ours(nb::handle object) {
  return Py_TYPE(object.ptr()) == array_type ? &self_of(object.ptr()) : nullptr;
}

nb::object to_python(Array array) { return make_object(std::move(array), {}); }
nb::object to_python(Created created) {
  nb::object object = to_python(std::move(created.array));
  self_of(object.ptr()).was_created = true;
  return object;
}
nb::object to_python(const Element& element) { return make_object(std::nullopt, element); }

std::optional<Array> as_operand(nb::handle object) {
  PyObject* const raw = object.ptr();
  if (ArrayObject* const ours = as_ours(object)) return ours->array();
  if (PyFloat_CheckExact(raw)) return Array(PyFloat_AS_DOUBLE(raw));
  if (PyBool_Check(raw)) return Array(raw == Py_True);
  if (PyLong_Check(raw)) return from_integer(raw);
  if (PyComplex_CheckExact(raw)) {
    return Array(std::complex(PyComplex_RealAsDouble(raw), PyComplex_ImagAsDouble(raw)));
  }
  if (!PyList_Check(raw) && !PyTuple_Check(raw) && !PyRange_Check(raw) &&
      !nb::isinstance(object, numpy_types)) {
    return std::nullopt;
  }
  return upload(object, nb::none(), sf::Device());
}

Array as_array(nb::handle object) {
  if (auto operand = as_operand(object)) return *std::move(operand);
  if (nb::hasattr(object, "__streamfuse_array__")) return as_array(object.attr("__streamfuse_array__")());
  return upload(object, nb::none(), sf::Device());
}

void bind_array(nb::module_& module) {
  const nb::module_ numpy = nb::module_::import_("numpy");
  numpy_types = nb::make_tuple(numpy.attr("ndarray"), numpy.attr("generic")).release();
  std::vector<PyType_Slot> all = slots();
  PyType_Spec spec{"streamfuse._core.ArrayBase", sizeof(ArrayObject), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION, all.data()};
  base_type = array_type = reinterpret_cast<PyTypeObject*>(PyType_FromSpec(&spec));
  if (base_type == nullptr) throw nb::python_error();
  module.attr("ArrayBase") = nb::handle(base_type);
  module.def("set_array_type", [](const nb::type_object& type) {
    array_type = reinterpret_cast<PyTypeObject*>(type.inc_ref().ptr());
  });
}

}  // namespace binding
