#include "ir/words.hpp"

#include <algorithm>
#include <optional>

#include "base/fail.hpp"
#include "ir/convert.hpp"

namespace streamfuse::ir {

namespace {

constexpr std::size_t width_limit = 4096;

/// `value`'s bytes moved `bytes` places up (or down, if negative), in the unsigned type `to`.
Id move_bytes(Expr value, Type to, std::ptrdiff_t bytes) {
  if (bytes < 0) return (value >> (-8 * bytes)).cast(to).id;
  return bytes == 0 ? value.cast(to).id : (value.cast(to) << (8 * bytes)).id;
}

/// Calls `visit(word, offset)` for each word that the field overlaps, with where the field starts
/// relative to that word.
void for_each_overlap(const Field& field, const Port& port, const auto& visit) {
  const std::size_t word_size = size_of(port.word);
  const std::size_t end = field.offset + size_of(field.type);
  for (std::size_t word = field.offset / word_size; word * word_size < end; ++word) {
    visit(word, static_cast<std::ptrdiff_t>(field.offset - (word * word_size)));
  }
}

/// The fields as a kernel moves them: a complex one as two, and a float16 as its bits.
List<Field> parts_of(const DType& dtype) {
  List<Field> parts;
  for (const Field& field : dtype.fields()) {
    const Type type = real_type(field.type);
    parts.push_back({"", type, field.offset});
    if (is_complex(field.type)) parts.push_back({"", type, field.offset + size_of(type)});
  }
  return parts;
}

void merge(Builder& builder, std::optional<Id>& into, Id part) {
  into = into ? builder.apply(Op::bit_or, *into, part) : part;
}

}  // namespace

List<Type> leaf_types(const DType& dtype) {
  List<Type> types;
  for (const Field& field : dtype.fields()) {
    types.push_back(leaf_type(field.type));
    if (is_complex(field.type)) types.push_back(leaf_type(field.type));
  }
  return types;
}

Port port_for(const DType& dtype) {
  const Type first = dtype.fields().front().type;
  if (!dtype.is_record()) {
    return {first == Type::boolean || first == Type::float16 ? unsigned_like(first) : real_type(first),
            is_complex(first) ? 2U : 1U};
  }
  std::size_t word_size = 1;
  for (const Field& field : dtype.fields()) word_size = std::max(word_size, size_of(real_type(field.type)));
  while (dtype.itemsize() % word_size != 0) word_size /= 2;
  if (dtype.itemsize() / word_size > width_limit) {
    fail(ErrorKind::type, "an element may have {} words at most, but this one has {} of {} bytes",
         width_limit, dtype.itemsize() / word_size, word_size);
  }
  return {integer_type(word_size, false), static_cast<std::uint32_t>(dtype.itemsize() / word_size)};
}

DType dtype_for(std::span<const Type> types) {
  if (types.size() == 1) return types.front();
  std::vector<Field> fields(types.size());
  std::size_t offset = 0;
  std::size_t widest = 1;
  for (const std::size_t size : {8, 4, 2, 1}) {
    for (std::size_t index = 0; index < types.size(); ++index) {
      if (size_of(types[index]) != size) continue;
      fields[index] = {"", types[index], offset};
      offset += size;
      widest = std::max(widest, size);
    }
  }
  return {std::move(fields), (offset + widest - 1) / widest * widest};
}

Ids unpack(Builder& builder, const DType& dtype, std::span<const Id> words) {
  if (!dtype.is_record()) {
    if (is_complex(dtype.type())) return words.first(2);
    const Expr word{builder, words.front()};
    return {(dtype.type() == Type::float16 ? from_half_bits(word) : word.cast(dtype.type())).id};
  }
  const Port port = port_for(dtype);
  Ids fields;
  for (const Field& field : parts_of(dtype)) {
    std::optional<Id> bits;
    for_each_overlap(field, port, [&](std::size_t word, std::ptrdiff_t offset) {
      merge(builder, bits, move_bytes({builder, words[word]}, unsigned_like(field.type), -offset));
    });
    const Expr whole{builder, bits.value_or(0)};
    fields.push_back((field.type == Type::float16 ? from_half_bits(whole) : whole.bit_cast(field.type)).id);
  }
  return fields;
}

Ids pack(Builder& builder, const DType& dtype, std::span<const Id> fields) {
  const Port port = port_for(dtype);
  if (!dtype.is_record() && is_complex(dtype.type())) return fields.first(2);
  if (!dtype.is_record() && dtype.type() != Type::float16) return {builder.cast(fields.front(), port.word)};
  const List<Field> stored = parts_of(dtype);
  List<std::optional<Id>> parts(port.width);
  for (std::size_t index = 0; index < fields.size(); ++index) {
    const Field& field = stored[index];
    const Expr value{builder, fields[index]};
    const Expr bits =
        field.type == Type::float16 ? to_half_bits(value) : value.bit_cast(unsigned_like(field.type));
    for_each_overlap(field, port, [&](std::size_t word, std::ptrdiff_t offset) {
      merge(builder, parts[word], move_bytes(bits, port.word, offset));
    });
  }
  Ids words;
  for (const auto& part : parts) words.push_back(part ? *part : builder.literal(port.word, 0));
  return words;
}

}  // namespace streamfuse::ir
