#include "io/npy_header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>

#include "base/fail.hpp"
#include "base/layout.hpp"
#include "base/numbers.hpp"
#include "io/python_literal.hpp"

namespace streamfuse::io {

static_assert(std::endian::native == std::endian::little);

namespace {

using Kind = Literal::Kind;

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t header_limit = 1 << 20;
constexpr std::size_t field_limit = 1 << 16;
constexpr std::size_t name_bytes_limit = 16 << 20;

/// Without its byte order, such as "f4".
std::string type_code(Type type) {
  if (type == Type::boolean) return "b1";
  return fmt::format("{}{}", name_of(type).front(), size_of(type));
}

const Literal& expect(const Literal& literal, Kind kind, std::string_view what) {
  if (literal.kind != kind) fail(ErrorKind::file, "its header has a malformed {}", what);
  return literal;  // NOLINT(bugprone-return-const-ref-from-parameter): it is never given a temporary
}

const Literal& entry(const Literal& dict, std::string_view key) {
  for (std::size_t index = 0; index < expect(dict, Kind::dict, "dictionary").items.size(); index += 2) {
    if (dict.items[index].text == key) return dict.items[index + 1];
  }
  fail(ErrorKind::file, "its header has no '{}'", key);
}

Shape read_shape(const Literal& literal) {
  Shape shape;
  for (const Literal& extent : expect(literal, Kind::tuple, "shape").items) {
    shape.push_back(expect(extent, Kind::integer, "shape").number);
  }
  if (shape.size() > rank_limit) {
    fail(ErrorKind::file, "it has {} dimensions, and the limit is {}", shape.size(), rank_limit);
  }
  return shape;
}

/// Flattens a header's 'descr'.
struct DescrReader {
  std::vector<Field> fields;
  std::vector<Field> big_endian_fields;
  std::size_t itemsize = 0;
  std::size_t visited = 0;
  std::size_t name_bytes = 0;

  void read(const Literal& descr, const std::string& path) {
    name_bytes += path.size();
    if (++visited > field_limit || name_bytes > name_bytes_limit) {
      fail(ErrorKind::file, "its records are past the limit of {} fields, or {} bytes of names", field_limit,
           name_bytes_limit);
    }
    if (descr.kind == Kind::text) {
      read_number(descr.text, path);
      return;
    }
    for (const Literal& member : expect(descr, Kind::list, "dtype").items) {
      read_member(expect(member, Kind::tuple, "dtype"), path);
    }
  }

  void read_member(const Literal& member, const std::string& parent) {
    if (member.items.size() < 2) fail(ErrorKind::file, "its header has a malformed dtype");
    const Literal& label = member.items[0];
    const std::string& name = (label.items.empty() ? label : label.items.back()).text;  // Or (title, name).
    const std::string& code = member.items[1].text;
    if (std::uint32_t padding = 0; name.empty() && code.starts_with("|V")) {
      std::from_chars(code.data() + 2, code.data() + code.size(), padding);
      itemsize += padding;
      return;
    }
    const std::string path = parent.empty() ? name : fmt::format("{}.{}", parent, name);
    if (member.items.size() == 2) {
      read(member.items[1], path);
      return;
    }
    const std::int64_t count = element_count(read_shape(member.items[2]));
    for (std::int64_t index = 0; index < count; ++index) {
      read(member.items[1], detail::item_path(path, index));
    }
  }

  void read_number(const std::string& descr, const std::string& path) {
    const std::string_view code =
        std::string_view(descr).substr(std::min(descr.find_first_not_of("<>|="), descr.size()));
    for (std::size_t index = 0; index <= static_cast<std::size_t>(Type::complex128); ++index) {
      const auto type = static_cast<Type>(index);
      if (code != type_code(type)) continue;
      fields.push_back({path, type, itemsize});
      if (descr.starts_with('>')) big_endian_fields.push_back(fields.back());
      itemsize += size_of(type);
      return;
    }
    fail(ErrorKind::file,
         "its dtype {} is not supported: only bools, integers, floats, complex numbers and records of them "
         "are",
         quote(descr.substr(0, 40)));
  }
};

std::string read_exactly(std::istream& file, std::size_t size) {
  std::string bytes(size, '\0');
  if (!file.read(bytes.data(), static_cast<std::streamsize>(size))) {
    fail(ErrorKind::file, "it is truncated, within its header");
  }
  return bytes;
}

std::string format_descr(const DType& dtype) {
  const auto code = [](Type type) {
    return fmt::format("'{}{}'", size_of(type) == 1 ? '|' : '<', type_code(type));
  };
  if (!dtype.is_record()) return code(dtype.type());
  std::vector<std::string> members;
  std::size_t end = 0;
  const auto pad_to = [&](std::size_t offset) {
    if (offset > end) members.push_back(fmt::format("('', '|V{}')", offset - end));
  };
  for (const Field& field : dtype.fields()) {
    pad_to(field.offset);
    members.push_back(fmt::format("({}, {})", quote(field.name), code(field.type)));
    end = field.offset + size_of(field.type);
  }
  pad_to(dtype.itemsize());
  return fmt::format("[{}]", fmt::join(members, ", "));
}

}  // namespace

NpyHeader read_npy_header(std::istream& file) {
  std::string start(magic.size(), '\0');
  file.read(start.data(), std::ssize(start));
  if (file.gcount() == 0) fail(ErrorKind::file, "it is empty");

  if (start != magic) fail(ErrorKind::file, "it is not a .npy file; write one with numpy.save");

  const int version = static_cast<unsigned char>(read_exactly(file, 2).front());
  if (version < 1 || version > 3) {
    fail(ErrorKind::file, "its format version is {}, and only 1 to 3 are known", version);
  }
  std::uint32_t size = 0;
  read_exactly(file, version == 1 ? 2 : 4).copy(reinterpret_cast<char*>(&size), sizeof(size));
  if (size > header_limit) {
    fail(ErrorKind::file, "its header claims {} bytes, and the limit is {}", size, header_limit);
  }

  const Literal dict = parse_literal(read_exactly(file, size), version == 3);
  const Literal& descr = entry(dict, "descr");
  DescrReader reader;
  reader.read(descr, "");
  return {
      descr.kind == Kind::text ? DType(reader.fields.front().type) : DType(reader.fields, reader.itemsize),
      read_shape(entry(dict, "shape")),
      expect(entry(dict, "fortran_order"), Kind::boolean, "order").number != 0, reader.big_endian_fields,
      magic.size() + (version == 1 ? 4 : 6) + size};
}

std::string format_npy_header(const DType& dtype, const Shape& shape) {
  std::string text = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({}{}), }}",
                                 format_descr(dtype), fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  const bool is_ascii = std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
  const char version = is_ascii && text.size() < 65000 ? 1 : 3;
  const std::size_t size_bytes = version == 1 ? 2 : 4;
  // The elements start at a multiple of 64.
  text.append(63 - ((magic.size() + 2 + size_bytes + text.size()) % 64), ' ') += '\n';
  const auto size = static_cast<std::uint32_t>(text.size());
  return std::string(magic) + version + '\0' + std::string(reinterpret_cast<const char*>(&size), size_bytes) +
         text;
}

bool is_ordered(const DType& dtype) {
  const auto runs_into = [](const Field& field, const Field& next) {
    return field.offset + size_of(field.type) > next.offset;
  };
  return std::ranges::adjacent_find(dtype.fields(), runs_into) == dtype.fields().end();
}

}  // namespace streamfuse::io
