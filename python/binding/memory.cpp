// Elements to and from NumPy, and DLPack.
#include <nanobind/ndarray.h>

#include "array.hpp"

namespace binding {

using namespace nb::literals;
using nb::dlpack::dtype_code;

namespace {

class BufferView {
 public:
  BufferView(nb::handle object, int flags) {
    if (PyObject_GetBuffer(object.ptr(), &view_, flags) != 0) throw nb::python_error();
  }
  ~BufferView() { PyBuffer_Release(&view_); }
  BufferView(const BufferView&) = delete;
  BufferView& operator=(const BufferView&) = delete;

  const Py_buffer* operator->() const { return &view_; }
  sf::Shape shape() const { return {view_.shape, view_.shape + view_.ndim}; }

 private:
  Py_buffer view_{};
};

sf::Shape in_elements(sf::Shape stride_bytes, std::int64_t itemsize) {
  for (std::int64_t& stride : stride_bytes) {
    if (stride % itemsize != 0) {
      throw nb::buffer_error("strides that are not whole elements cannot be shared; make a copy");
    }
    stride /= itemsize;
  }
  return stride_bytes;
}

Array share(nb::handle ndarray, sf::Device device) {
  const sf::DType dtype = as_dtype(ndarray.attr("dtype"));
  const BufferView view(ndarray, PyBUF_STRIDES);
  const sf::Shape strides = in_elements({view->strides, view->strides + view->ndim}, view->itemsize);
  return sf::wrap(view->buf, dtype, view.shape(), device, strides,
                  lent_by(nb::borrow(ndarray), view->readonly != 0));
}

/// Keeps a pinned array alive for a NumPy array that is made over its bytes.
struct Bytes {
  Array array;
  void* first;
  Py_ssize_t count;
  bool is_read_only;
};

int get_bytes(PyObject* self, Py_buffer* view, int flags) {
  const Bytes& bytes = *nb::inst_ptr<Bytes>(self);
  return PyBuffer_FillInfo(view, self, bytes.first, bytes.count, static_cast<int>(bytes.is_read_only), flags);
}

nb::object copy_to_numpy(const Array& x) {
  static const nb::handle empty = nb::object(nb::module_::import_("numpy").attr("empty")).release();
  nb::object host = empty(released([&] { return x.shape(); }), to_python(x.dtype()));
  const BufferView view(host, PyBUF_WRITABLE);
  released([&] { x.copy_to(view->buf); });
  return host;
}

nb::object share_with_numpy(const Array& pinned) {
  static const nb::handle ndarray = nb::object(nb::module_::import_("numpy").attr("ndarray")).release();
  const sf::RawMemory memory = released([&] { return sf::raw_memory(pinned); });
  const sf::Shape shape = pinned.shape();
  std::int64_t end = pinned.size() == 0 ? 0 : memory.offset_bytes + pinned.dtype().itemsize();
  for (std::size_t axis = 0; axis < shape.size() && end > 0; ++axis) {
    end += (shape[axis] - 1) * std::max<std::int64_t>(memory.stride_bytes[axis], 0);
  }
  return ndarray(shape, to_python(pinned.dtype()),
                 Bytes{pinned, memory.handle, end, sf::is_read_only(pinned)},
                 std::min(end, memory.offset_bytes), memory.stride_bytes);
}

nb::dlpack::dtype to_dlpack_type(sf::Type type) {
  const dtype_code code = type == sf::boolean    ? dtype_code::Bool
                          : sf::is_complex(type) ? dtype_code::Complex
                          : sf::is_float(type)   ? dtype_code::Float
                          : sf::is_signed(type)  ? dtype_code::Int
                                                 : dtype_code::UInt;
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * sf::size_of(type)), 1};
}

std::pair<int, int> dlpack_device(sf::Device device) {
  const std::string name = device.name();
  const std::size_t colon = name.find(':');
  // Devices together keep their arrays in host memory.
  if (colon == std::string::npos || name.find('+') != std::string::npos) return {nb::device::cpu::value, 0};
  return {name.starts_with("cuda") ? nb::device::cuda::value : nb::device::opencl::value,
          std::stoi(name.substr(colon + 1))};
}

/// An object whose `__dlpack__` gives the capsule. All our work on the memory has finished, and from now on
/// finishes before each call returns, so the consumer may use any stream.
nb::object export_dlpack(const Array& x) {
  const auto [kind, number] = dlpack_device(x.device());
  if (x.dtype().is_record() || kind == nb::device::opencl::value) {
    throw nb::buffer_error(
        "DLPack shares only numbers, on the CPU or CUDA; take a field, or move the array with to_device");
  }
  const sf::RawMemory memory = released([&] { return sf::raw_memory(x); });
  const sf::Shape shape = x.shape();
  const std::vector<std::size_t> extents(shape.begin(), shape.end());
  const sf::Shape strides = in_elements(memory.stride_bytes, x.dtype().itemsize());
  const auto make = [&]<class Tensor>(std::type_identity<Tensor>) {
    return nb::cast(
        Tensor(static_cast<char*>(memory.handle) + memory.offset_bytes, extents.size(), extents.data(),
               to_python(x), strides.data(), to_dlpack_type(x.dtype().type()), kind, number),
        nb::rv_policy::reference);
  };
  return sf::is_read_only(x) ? make(std::type_identity<nb::ndarray<nb::array_api, nb::ro>>())
                             : make(std::type_identity<nb::ndarray<nb::array_api>>());
}

Array import_dlpack(nb::handle capsule, sf::Device device) {
  using Tensor = nb::ndarray<nb::ro>;
  nb::ndarray<> writable;
  const bool is_writable = nb::try_cast(capsule, writable, false);
  auto* const tensor = new Tensor(is_writable ? Tensor(writable) : nb::cast<Tensor>(capsule, false));
  const nb::capsule owner(tensor, [](void* held) noexcept { delete static_cast<Tensor*>(held); });
  for (auto type = sf::boolean; type <= sf::complex128;
       type = static_cast<sf::Type>(static_cast<int>(type) + 1)) {
    if (to_dlpack_type(type) != tensor->dtype()) continue;
    return sf::wrap(
        const_cast<void*>(tensor->data()), type, {tensor->shape_ptr(), tensor->shape_ptr() + tensor->ndim()},
        device, {tensor->stride_ptr(), tensor->stride_ptr() + tensor->ndim()}, lent_by(owner, !is_writable));
  }
  throw nb::buffer_error("streamfuse has no such dtype; convert the array to float32 first");
}

}  // namespace

Array upload(nb::handle object, nb::handle wanted, sf::Device device) {
  static const nb::handle asarray = nb::object(nb::module_::import_("numpy").attr("asarray")).release();
  if (std::string_view(Py_TYPE(object.ptr())->tp_name) == "MaskedArray") {
    throw sf::Error(sf::ErrorKind::type,
                    "a masked array's mask would be lost; use its filled() or compressed()");
  }
  nb::object ndarray = asarray(object, wanted, "C");
  if (const nb::object own = ndarray.attr("dtype"); !nb::cast<bool>(own.attr("isnative"))) {
    ndarray = ndarray.attr("astype")(own.attr("newbyteorder")("="));
  }
  const sf::DType dtype = as_dtype(ndarray.attr("dtype"));
  const BufferView view(ndarray, PyBUF_ND);
  return released([&] { return Array(view->buf, dtype, view.shape(), device); });
}

void bind_memory(nb::module_& module) {
  static const std::array slots{PyType_Slot{Py_bf_getbuffer, reinterpret_cast<void*>(get_bytes)},
                                PyType_Slot{}};
  const nb::class_<Bytes> bytes(module, "Bytes", nb::type_slots(slots.data()));
  module.def(
      "upload",
      [](nb::handle object, nb::handle dtype, sf::Device device) {
        return Created{upload(object, dtype, device)};
      },
      "object"_a.none(), "dtype"_a.none(), "device"_a.none());
  module.def("share", share);
  module.def("copy_to_numpy", copy_to_numpy);
  module.def("share_with_numpy", share_with_numpy);
  module.def("dlpack_device", dlpack_device);
  module.def("export_dlpack", export_dlpack);
  module.def("import_dlpack", import_dlpack);
  define(module, "native_stream",
         [](sf::Device device) { return std::bit_cast<std::uintptr_t>(sf::native_stream(device)); });
  define(module, "to_device", [](const Array& x, sf::Device device) { return x.to(device); });
  define(module, "assign_result", [](const Array& target, const Array& result) {
    Array same = target;
    sf::assign_result(same, result);
  });
}

}  // namespace binding
