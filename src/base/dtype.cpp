#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <streamfuse/record.hpp>

#include "base/fail.hpp"
#include "base/share.hpp"

namespace streamfuse {

namespace {

constexpr std::array<std::string_view, 14> type_names = {
    "bool",   "int8",   "int16",   "int32",   "int64",   "uint8",     "uint16",
    "uint32", "uint64", "float32", "float64", "float16", "complex64", "complex128"};

const Field& unnamed_field(Type type) {
  static const auto* const fields = [] {
    auto* all = new std::array<Field, type_names.size()>;
    for (std::size_t index = 0; index < all->size(); ++index) (*all)[index].type = static_cast<Type>(index);
    return all;
  }();
  return (*fields)[static_cast<std::size_t>(type)];
}

}  // namespace

std::string_view name_of(Type type) { return type_names[static_cast<std::size_t>(type)]; }

DType::DType(Type type) : fields_(&unnamed_field(type), 1), itemsize_(size_of(type)) {}

DType::DType(std::vector<Field> fields, std::size_t itemsize)
    : record_(share<const std::vector<Field>>(std::move(fields))), fields_(*record_), itemsize_(itemsize) {
  if (fields_.empty()) fail(ErrorKind::type, "a record needs at least one field");
  for (const Field& field : fields_) {
    if (field.offset > itemsize || size_of(field.type) > itemsize - field.offset) {
      fail(ErrorKind::type, "the field '{}' at byte {} does not fit a record of {} bytes", field.name,
           field.offset, itemsize);
    }
  }
}

Type DType::type() const {
  if (is_record()) fail(ErrorKind::type, "expected numbers, but the elements are records: {}", name());
  return fields_.front().type;
}

std::string DType::name() const {
  if (!is_record()) return std::string(name_of(type()));
  constexpr std::size_t most_shown = 16;
  std::vector<std::string> parts;
  for (const Field& field : fields_.first(std::min(fields_.size(), most_shown))) {
    parts.push_back(fmt::format("{}: {}", field.name, name_of(field.type)));
  }
  return fmt::format("{{{}{}}}", fmt::join(parts, ", "), fields_.size() > most_shown ? ", ..." : "");
}

bool DType::operator==(const DType& other) const {
  return itemsize_ == other.itemsize_ && is_record() == other.is_record() &&
         (fields_.data() == other.fields_.data() || std::ranges::equal(fields_, other.fields_));
}

std::string detail::member_path(const std::string& parent, const char* member_names, std::size_t index) {
  const std::string prefix = parent.empty() ? "" : parent + ".";
  if (member_names == nullptr) return fmt::format("{}f{}", prefix, index);
  std::string_view rest = member_names;
  for (; index > 0; --index) rest.remove_prefix(rest.find(',') + 1);
  rest.remove_prefix(rest.find_first_not_of(' '));
  return prefix + std::string(rest.substr(0, rest.find_first_of(", ")));
}

std::string detail::item_path(const std::string& parent, std::size_t index) {
  return fmt::format("{}[{}]", parent, index);
}

}  // namespace streamfuse
