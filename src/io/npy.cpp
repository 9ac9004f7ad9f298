#include "io/npy.hpp"

#include <algorithm>

#include "array/evaluate.hpp"
#include "io/mapped_file.hpp"
#include "io/npy_header.hpp"
#include "runtime/registry.hpp"

namespace streamfuse::io {
namespace {

/// The least that any version of NumPy pads a header to. It suits every type.
constexpr std::size_t numpy_alignment = 16;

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

/// Its shape is that of the elements as they lie, which Fortran order reverses.
NpyHeader checked_header(std::istream& input, std::uint64_t size) {
  NpyHeader header = read_npy_header(input);
  const std::int64_t count = element_count(header.shape);
  const std::uint64_t present = (size - std::min<std::uint64_t>(size, header.size)) / header.dtype.itemsize();
  if (static_cast<std::uint64_t>(count) > present) {
    fail(ErrorKind::file, "it is truncated: its header promises {} elements, but it holds {}", count,
         present);
  }
  if (header.fortran_order) std::ranges::reverse(header.shape);
  return header;
}

Array oriented(const Array& stored, const NpyHeader& header) {
  return header.fortran_order ? stored.transpose() : stored;
}

struct MemoryReader : std::streambuf {
  explicit MemoryReader(std::span<char> bytes) {
    setg(bytes.data(), bytes.data(), bytes.data() + bytes.size());
  }
};

}  // namespace

Array read_npy(std::istream& input, std::uint64_t size) {
  const NpyHeader header = checked_header(input, size);
  const Array array = detail::allocate(header.dtype, header.shape, Device());
  auto* elements = static_cast<char*>(detail::view_of(array).value->data->on_host());
  if (!input.read(elements, static_cast<std::streamsize>(array.size() * header.dtype.itemsize()))) {
    fail(ErrorKind::file, "reading stopped after {} bytes", input.gcount());
  }
  swap_bytes(elements, array.size(), header);
  return oriented(array, header);
}

std::optional<Array> map_npy(const std::string& path) {
  const auto file = std::make_shared<MappedFile>(path);
  if (file->bytes().empty()) return std::nullopt;
  // The header comes from the mapping too, in case the path has just been given to another file.
  MemoryReader reader(file->bytes());
  std::istream input(&reader);
  const NpyHeader header = checked_header(input, file->bytes().size());
  if (!header.big_endian_fields.empty() || header.size % numpy_alignment != 0) return std::nullopt;

  const std::int64_t count = element_count(header.shape);
  const auto data = share<runtime::Data>(runtime::host(), runtime::Buffer(file->bytes().data() + header.size),
                                         byte_count(count, header.dtype.itemsize()));
  data->loan = file;
  data->is_read_only = !file->is_writable();
  return oriented(
      detail::array_of(detail::Dense{data, header.dtype, std::span(header.shape), count, Device()}), header);
}

NpyBytes::NpyBytes(const Array& array)
    : dense(in_field_order(array)), header(format_npy_header(dense.dtype, array.shape())) {}

std::string_view NpyBytes::elements() const {
  return {static_cast<const char*>(dense.data->on_host()), dense.size * dense.dtype.itemsize()};
}

}  // namespace streamfuse::io
