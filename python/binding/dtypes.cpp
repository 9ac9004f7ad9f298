#include "casters.hpp"

namespace binding {

namespace {

constexpr std::size_t type_count = static_cast<std::size_t>(sf::complex128) + 1;

/// NumPy's objects, which are never let go.
struct Known {
  Known() {
    for (std::size_t index = 0; index < type_count; ++index) {
      dtypes[index] = make_dtype(sf::name_of(static_cast<sf::Type>(index))).release();
      scalars[index] = nb::object(dtypes[index].attr("type")).release();
    }
  }

  nb::handle make_dtype = nb::object(nb::module_::import_("numpy").attr("dtype")).release();
  std::array<nb::handle, type_count> dtypes;
  std::array<nb::handle, type_count> scalars;
};

const Known& known() {
  static const Known objects;
  return objects;
}

sf::Type number_type(nb::handle dtype) {
  for (std::size_t index = 0; index < type_count; ++index) {
    if (dtype.equal(known().dtypes[index])) return static_cast<sf::Type>(index);
  }
  throw sf::Error(sf::ErrorKind::type,
                  std::string("arrays hold numbers in this machine's byte order, or records of them, not ") +
                      nb::str(dtype).c_str());
}

/// Nesting shows in the names, as in the library's own records.
void add_fields(nb::handle dtype, const std::string& path, std::size_t offset,
                std::vector<sf::Field>& fields) {
  if (const nb::object items = dtype.attr("subdtype"); !items.is_none()) {
    const auto step = nb::cast<std::size_t>(items[0].attr("itemsize"));
    for (std::size_t index = 0; index * step < nb::cast<std::size_t>(dtype.attr("itemsize")); ++index) {
      add_fields(items[0], sf::detail::item_path(path, index), offset + (index * step), fields);
    }
  } else if (const nb::object names = dtype.attr("names"); !names.is_none()) {
    for (const nb::handle name : names) {
      const nb::object field = dtype.attr("fields")[name];
      add_fields(field[0], path + (path.empty() ? "" : ".") + nb::cast<std::string>(name),
                 offset + nb::cast<std::size_t>(field[1]), fields);
    }
  } else {
    fields.push_back({path, number_type(dtype), offset});
  }
}

}  // namespace

sf::DType as_dtype(nb::handle object) {
  for (std::size_t index = 0; index < type_count; ++index) {
    if (object.is(known().dtypes[index]) || object.is(known().scalars[index])) {
      return static_cast<sf::Type>(index);
    }
  }
  const nb::object dtype = known().make_dtype(object);
  if (dtype.attr("names").is_none()) return number_type(dtype);
  std::vector<sf::Field> fields;
  add_fields(dtype, "", 0, fields);
  return {std::move(fields), nb::cast<std::size_t>(dtype.attr("itemsize"))};
}

nb::object to_python(const sf::DType& dtype) {
  if (!dtype.is_record()) return nb::borrow(known().dtypes[static_cast<std::size_t>(dtype.type())]);
  nb::list names;
  nb::list formats;
  nb::list offsets;
  for (const sf::Field& field : dtype.fields()) {
    names.append(field.name);
    formats.append(to_python(sf::DType(field.type)));
    offsets.append(field.offset);
  }
  nb::dict description;
  description["names"] = names;
  description["formats"] = formats;
  description["offsets"] = offsets;
  description["itemsize"] = dtype.itemsize();
  return known().make_dtype(description);
}

sf::Shape as_integers(nb::handle object) {
  const auto integer = [](nb::handle item) -> std::int64_t {
    const Py_ssize_t value = PyNumber_AsSsize_t(item.ptr(), nullptr);
    if (value == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
    return value;
  };
  if (PyLong_Check(object.ptr()) || !nb::hasattr(object, "__len__") ||
      nb::getattr(object, "ndim", nb::int_(1)).equal(nb::int_(0))) {
    return {integer(object)};
  }
  sf::Shape integers;
  for (const nb::handle item : object) integers.push_back(integer(item));
  return integers;
}

nb::object to_python(const sf::Shape& shape) {
  nb::object extents = nb::steal(PyTuple_New(std::ssize(shape)));
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    PyTuple_SET_ITEM(extents.ptr(), axis, PyLong_FromLongLong(shape[axis]));
  }
  return extents;
}

}  // namespace binding
