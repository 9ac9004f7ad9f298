#include "io/npy.hpp"

#include <algorithm>

#include "array/evaluate.hpp"
#include "io/npy_header.hpp"
#include "runtime/registry.hpp"

namespace streamfuse::io {
namespace {

void swap_bytes(char* elements, std::int64_t count, const NpyHeader& header) {
  for (const Field& field : header.big_endian_fields) {
    visit(unsigned_like(real_type(field.type)), [&]<class T>(T) {
      for (std::int64_t index = 0; index < count; ++index) {
        char* first = elements + (index * header.dtype.itemsize()) + field.offset;
        std::reverse(first, first + sizeof(T));
        if (is_complex(field.type)) std::reverse(first + sizeof(T), first + (2 * sizeof(T)));
      }
    });
  }
}

/// A header can describe only fields that lie in order, and a std::tuple's lie in reverse.
detail::Dense in_field_order(const Array& array) {
  const detail::GraphLock lock;
  if (is_ordered(array.dtype())) return detail::dense_of(array.to(Device()));
  std::vector<Field> fields;
  std::size_t itemsize = 0;
  for (const Field& field : array.dtype().fields()) {
    fields.push_back({field.name, field.type, itemsize});
    itemsize += size_of(field.type);
  }
  const Array packed = detail::map_arrays("save", {&array, 1}, DType(std::move(fields), itemsize), nullptr);
  return detail::dense_of(packed.to(Device()));
}

}  // namespace

Array read_npy(std::istream& input, std::uint64_t size) {
  NpyHeader header = read_npy_header(input);
  const std::int64_t count = element_count(header.shape);
  const std::size_t itemsize = header.dtype.itemsize();
  const std::uint64_t present = size - std::min<std::uint64_t>(size, header.size);
  if (static_cast<std::uint64_t>(count) > present / itemsize) {
    fail(ErrorKind::file, "it is truncated: its header promises {} elements, but it holds {}", count,
         present / itemsize);
  }

  if (header.fortran_order) std::ranges::reverse(header.shape);
  const Array array = detail::allocate(header.dtype, header.shape, Device());
  auto* elements = static_cast<char*>(detail::view_of(array).value->data->on(runtime::host()));
  if (!input.read(elements, static_cast<std::streamsize>(count * itemsize))) {
    fail(ErrorKind::file, "reading stopped after {} bytes", input.gcount());
  }
  swap_bytes(elements, count, header);
  return header.fortran_order ? array.transpose() : array;
}

NpyBytes::NpyBytes(const Array& array)
    : dense(in_field_order(array)), header(format_npy_header(dense.dtype, array.shape())) {}

std::string_view NpyBytes::elements() const {
  return {static_cast<const char*>(dense.data->on(runtime::host())), dense.size * dense.dtype.itemsize()};
}

}  // namespace streamfuse::io
