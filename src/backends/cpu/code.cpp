#include "backends/cpu/code.hpp"

#include <bit>
#include <cstddef>
#include <utility>

#include "backends/cpu/frame.hpp"

namespace streamfuse::cpu {

namespace {

int llvm_width(Type type) { return type == Type::boolean ? 1 : bit_width(type); }

std::string_view conversion(Type from, Type to) {
  const bool widens = llvm_width(to) > llvm_width(from);
  if (is_float(from) && is_float(to)) return widens ? "fpext" : "fptrunc";
  if (is_float(from)) return is_signed(to) ? "fptosi" : "fptoui";
  if (is_float(to)) return is_signed(from) ? "sitofp" : "uitofp";
  if (widens) return is_signed(from) ? "sext" : "zext";
  return llvm_width(to) == llvm_width(from) ? "bitcast" : "trunc";
}

}  // namespace

std::string mangle(Type type, int lanes) {
  return fmt::format("{}{}{}", lanes > 1 ? fmt::format("v{}", lanes) : "", is_float(type) ? 'f' : 'i',
                     llvm_width(type));
}

std::string type_name(Type type, int lanes) {
  if (lanes > 1) return fmt::format("<{} x {}>", lanes, type_name(type));
  if (is_float(type)) return type == Type::float32 ? "float" : "double";
  return fmt::format("i{}", llvm_width(type));
}

Value literal_bits(Type type, Bits bits, int lanes) {
  const std::string scalar =
      is_float(type) ? fmt::format("bitcast (i{} {} to {})", bit_width(type), bits, type_name(type))
                     : std::to_string(bits);
  return {lanes > 1 ? fmt::format("splat ({} {})", type_name(type), scalar) : scalar, type, lanes};
}

void Code::append(const std::string& text) { (at_entry_ ? entry_ : body_) += "  " + text + '\n'; }

std::string Code::append_named(const std::string& text) {
  std::string name = fmt::format("%v{}", next_name_++);
  append(name + " = " + text);
  return name;
}

auto Code::at_entry(const auto& write) {
  const bool before = std::exchange(at_entry_, true);
  auto result = write();
  at_entry_ = before;
  return result;
}

Value Code::binary(std::string_view instruction, const Value& a, const Value& b) {
  const bool compares = instruction.substr(1).starts_with("cmp");
  return {assign("{} {}, {}", instruction, a, b.name), compares ? Type::boolean : a.type, a.lanes};
}

Value Code::select(const Value& condition, const Value& a, const Value& b) {
  return {assign("select {}, {}, {}", condition, a, b), a.type, a.lanes};
}

Value Code::intrinsic(std::string_view name, const Values& arguments, std::string_view flags) {
  const Value& first = arguments.front();
  return {assign("call {} {} @llvm.{}.{}({})", flags, type_name(first.type, first.lanes), name,
                 mangle(first.type, first.lanes), fmt::join(arguments, ", ")),
          first.type, first.lanes};
}

Value Code::convert(const Value& value, Type to) {
  if (value.type == to) return value;
  return {assign("{} {} to {}", conversion(value.type, to), value, type_name(to, value.lanes)), to,
          value.lanes};
}

Value Code::bit_cast(const Value& value, Type to) {
  const int lanes = value.lanes * llvm_width(value.type) / llvm_width(to);
  return {assign("bitcast {} to {}", value, type_name(to, lanes)), to, lanes};
}

Value Code::from_bits(const Value& bits, Type to) {
  return is_float(to) ? bit_cast(convert(bits, unsigned_like(to)), to) : convert(bits, to);
}

Value Code::to_bits(const Value& value) {
  return convert(value.type == Type::boolean ? value : bit_cast(value, unsigned_like(value.type)),
                 Type::uint64);
}

Value Code::broadcast(const Value& value, int lanes) {
  if (value.lanes == lanes) return value;
  const std::string vector = type_name(value.type, lanes);
  const std::string first = assign("insertelement {} poison, {}, i32 0", vector, value);
  return {assign("shufflevector {0} {1}, {0} poison, <{2} x i32> zeroinitializer", vector, first, lanes),
          value.type, lanes};
}

Value Code::extract(const Value& vector, const Value& lane) {
  return vector.lanes == 1 ? vector : Value{assign("extractelement {}, {}", vector, lane), vector.type};
}

Value Code::shuffle_by(const Value& a, const Value& b, const Value& lanes) {
  return {assign("shufflevector {}, {}, {}", a, b, lanes), a.type, lanes.lanes};
}

Value Code::slice(const Value& vector, int first, int lanes) {
  return lanes == vector.lanes ? vector
                               : shuffle(vector, vector, lanes, [&](int lane) { return first + lane; });
}

Value Code::concatenate(Values vectors) {
  const int lanes = vectors.front().lanes * static_cast<int>(vectors.size());
  // A shuffle's two sides have one type, so the pieces are joined in equal pairs.
  vectors.resize(std::bit_ceil(vectors.size()), vectors.back());
  for (std::size_t count = vectors.size() / 2; count > 0; count /= 2) {
    for (std::size_t pair = 0; pair < count; ++pair) {
      vectors[pair] =
          shuffle(vectors[2 * pair], vectors[(2 * pair) + 1], 2 * vectors[2 * pair].lanes, std::identity());
    }
  }
  return slice(vectors.front(), 0, lanes);
}

Value Code::mask_bits(const Value& mask) {
  if (mask.lanes == 1) return convert(mask, Type::int64);
  const std::string bits = assign("bitcast {} to i{}", mask, mask.lanes);
  return {mask.lanes == 64 ? bits : assign("zext i{} {} to i64", mask.lanes, bits), Type::int64};
}

Value Code::first_lanes(const Value& count, int lanes) {
  const Value left = intrinsic("smin", {count, like(count, lanes)});
  if (isa_.kind != IsaKind::avx512) {
    return binary("icmp sgt", broadcast(convert(left, Type::int32), lanes), lane_numbers(Type::int32, lanes));
  }
  // Masks are integers here, and making one so keeps the vector units free.
  const Value bits = binary("lshr", like(left, -1), binary("sub", like(left, 64), left));
  const std::string narrow = lanes == 64 ? bits.name : assign("trunc {} to i{}", bits, lanes);
  return {assign("bitcast i{} {} to {}", lanes, narrow, type_name(Type::boolean, lanes)), Type::boolean,
          lanes};
}

Pointer Code::stack_memory(std::size_t bytes) {
  return at_entry([&] { return assign("alloca [{} x i8], align {}", bytes, cache_line); });
}

Pointer Code::offset(const Pointer& base, const Value& index, std::size_t stride) {
  return assign("getelementptr [{} x i8], ptr {}, {}", stride, base, index);
}

Value Code::load(const Pointer& from, Type type, int lanes) {
  if (type == Type::boolean) return binary("icmp ne", load(from, Type::uint8, lanes), 0);
  return {assign("load {}, ptr {}, align 1", type_name(type, lanes), from), type, lanes};
}

void Code::store(const Pointer& to, const Value& value) {
  line("store {}, ptr {}, align 1", value.type == Type::boolean ? convert(value, Type::uint8) : value, to);
}

Value Code::atomic(std::string_view operation, const Pointer& at, const Value& operand) {
  return {assign("atomicrmw {} ptr {}, {} monotonic", operation, at, operand), operand.type};
}

void Code::prefetch(const Pointer& from, std::size_t bytes, std::size_t ahead) {
  for (std::size_t start = 0; start < bytes; start += cache_line) {
    line("call void @llvm.prefetch.p0(ptr {}, i32 0, i32 3, i32 1)", offset(from, ahead + start));
  }
}

Value Code::gather(const Pointer& base, const Value& offsets, Type type) {
  const int lanes = offsets.lanes;
  const Pointer addresses = offset(base, offsets, size_of(type));
  if (lanes == 1) return load(addresses, type);
  return {assign("call {0} @llvm.masked.gather.{1}.v{2}p0(<{2} x ptr> {3}, i32 1, {4}, {0} poison)",
                 type_name(type, lanes), mangle(type, lanes), lanes, addresses,
                 literal(Type::boolean, true, lanes)),
          type, lanes};
}

void Code::scatter(const Pointer& base, const Value& offsets, const Value& value) {
  line("call void @llvm.masked.scatter.{0}.v{1}p0({2}, <{1} x ptr> {3}, i32 1, {4})",
       mangle(value.type, value.lanes), value.lanes, value, offset(base, offsets, size_of(value.type)),
       literal(Type::boolean, true, value.lanes));
}

Variable Code::variable(const Value& start) {
  Variable variable{at_entry([&] { return assign("alloca {}", type_name(start.type, start.lanes)); }),
                    start.type, start.lanes};
  set(variable, start);
  return variable;
}

Value Code::get(const Variable& variable) {
  return {assign("load {}, ptr {}", type_name(variable.type, variable.lanes), variable.address),
          variable.type, variable.lanes};
}

void Code::set(const Variable& variable, const Value& value) {
  line("store {}, ptr {}", broadcast(value, variable.lanes), variable.address);
}

Value Code::frame_number(std::size_t member) {
  return at_entry([&] { return load(offset("%frame", member), Type::int64); });
}

Pointer Code::frame_pointer(std::size_t member) {
  return at_entry([&] { return assign("load ptr, ptr {}", offset("%frame", member)); });
}

Pointer Code::frame_pointer(std::size_t member, std::size_t index) {
  return at_entry(
      [&] { return assign("load ptr, ptr {}", offset(frame_pointer(member), index * sizeof(void*))); });
}

Value Code::constant(std::size_t slot, Type type) {
  return at_entry([&] {
    return from_bits(
        load(offset(frame_pointer(offsetof(Frame, constants)), slot * sizeof(Bits)), Type::uint64), type);
  });
}

void Code::set_frame_number(std::size_t member, const Value& value) {
  store(offset("%frame", member), value);
}

Label Code::label() { return fmt::format("b{}", next_name_++); }

void Code::begin(const Label& block) { body_ += block + ":\n"; }

void Code::continue_if(const Value& condition, const Label& otherwise, bool seldom) {
  const Label next = label();
  line("br {}, label %{}, label %{}{}", condition, next, otherwise,
       seldom ? R"(, !prof !{!"branch_weights", i32 1, i32 2000})" : "");
  begin(next);
}

void Code::leave() {
  line("ret void");
  begin(label());
}

std::string Code::definition(std::string_view name) const {
  return fmt::format(
      "define void @{}(ptr noalias %frame) nounwind \"prefer-vector-width\"=\"512\" {{\n{}{}  ret void\n}}\n",
      name, entry_, body_);
}

}  // namespace streamfuse::cpu
