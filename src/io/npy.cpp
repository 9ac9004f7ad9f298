#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <streamfuse/detail/pipeline.hpp>
#include <streamfuse/io.hpp>

#include "base/fail.hpp"
#include "base/files.hpp"
#include "io/npy_header.hpp"
#include "runtime/data.hpp"
#include "runtime/registry.hpp"

namespace streamfuse {

namespace {

void swap_bytes(char* elements, std::int64_t count, const io::NpyHeader& header) {
  for (const Field& field : header.big_endian_fields) {
    visit(unsigned_like(field.type), [&]<class T>(T) {
      for (std::int64_t index = 0; index < count; ++index) {
        char* first = elements + (index * header.dtype.itemsize()) + field.offset;
        std::reverse(first, first + sizeof(T));
      }
    });
  }
}

/// From column-major order to row-major. Returns where the output has got to.
char* reorder(char* to, const char* from, std::span<const std::int64_t> shape, std::size_t stride,
              std::size_t itemsize) {
  if (shape.empty()) return std::copy_n(from, itemsize, to);
  for (std::int64_t index = 0; index < shape.front(); ++index) {
    to = reorder(to, from + (index * stride), shape.subspan(1), stride * shape.front(), itemsize);
  }
  return to;
}

Array read_npy(const std::filesystem::path& path) {
  std::error_code error;
  if (std::filesystem::is_other(path, error))
    fail(ErrorKind::file, "it is a pipe or a device; save it to a file first");
  const std::uintmax_t file_size = std::filesystem::file_size(path, error);
  if (error) fail(ErrorKind::file, "{}", error.message());
  std::ifstream file(path, std::ios::binary);
  if (!file) fail(ErrorKind::file, "{}", std::generic_category().message(errno));

  const io::NpyHeader header = io::read_npy_header(file);
  const std::int64_t count = element_count(header.shape);
  const std::size_t itemsize = header.dtype.itemsize();
  const std::uintmax_t present = file_size - file.tellg();
  if (static_cast<std::uintmax_t>(count) > present / itemsize) {
    fail(ErrorKind::file, "it is truncated: its header promises {} elements, but it holds {}", count,
         present / itemsize);
  }

  runtime::Device& host = runtime::host();
  const std::size_t bytes = count * itemsize;
  runtime::Buffer buffer = host.allocate(bytes);
  auto* elements = static_cast<char*>(buffer.get());
  if (!file.read(elements, static_cast<std::streamsize>(bytes)))
    fail(ErrorKind::file, "reading stopped after {} bytes", file.gcount());
  swap_bytes(elements, count, header);
  if (header.fortran_order && count > 0) {
    runtime::Buffer reordered = host.allocate(bytes);
    reorder(static_cast<char*>(reordered.get()), elements, header.shape, itemsize, itemsize);
    buffer = std::move(reordered);
  }
  return {share<runtime::Data>(host, std::move(buffer), bytes), header.dtype, header.shape, Device()};
}

/// The same records with their fields in order, end to end. A std::tuple's lie in reverse.
Array packed(const Array& array) {
  std::vector<Field> fields;
  std::size_t itemsize = 0;
  for (const Field& field : array.dtype().fields()) {
    fields.push_back({field.name, field.type, itemsize});
    itemsize += size_of(field.type);
  }
  std::array sources{detail::Source{.array = array}};
  return detail::to_array(detail::on(detail::zip(sources), Device()), DType(std::move(fields), itemsize));
}

}  // namespace

Array load(const std::string& path) {
  try {
    return read_npy(path);
  } catch (const Error& error) {
    fail(error.kind() == ErrorKind::memory ? ErrorKind::memory : ErrorKind::file, "cannot read '{}': {}",
         path, error.what());
  }
}

void save(const std::string& path, const Array& array) {
  const Array on_host = (io::is_ordered(array.dtype()) ? array : packed(array)).to(Device());
  const std::string_view elements(static_cast<const char*>(on_host.data()->on(runtime::host())),
                                  on_host.data()->bytes());
  write_atomically(path, {io::format_npy_header(on_host.dtype(), array.shape()), elements}, 0666);
}

}  // namespace streamfuse
