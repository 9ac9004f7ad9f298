// Writing one LLVM function as text.
#pragma once

#include <fmt/format.h>

#include <set>
#include <string>
#include <vector>

#include "backends/cpu/isa.hpp"
#include "base/numbers.hpp"

namespace streamfuse::cpu {

std::string type_name(Type type, int lanes = 1);
/// How an overloaded intrinsic's name spells a type.
std::string mangle(Type type, int lanes);

/// A vector or, with one lane, a scalar. It formats as its type and name.
struct Value {
  std::string name;
  Type type = Type::boolean;
  int lanes = 1;
};

using Values = std::vector<Value>;
using Pointer = std::string;
using Label = std::string;

Value literal_bits(Type type, Bits bits, int lanes = 1);

template <Number T>
Value literal(Type type, T value, int lanes = 1) {
  return literal_bits(type, bits_as(type, value), lanes);
}

/// `value` in the type and lanes of `model`.
inline Value like(const Value& model, std::int64_t value) { return literal(model.type, value, model.lanes); }

/// The integer vector of `at(lane)`.
template <class At>
Value sequence(Type type, int lanes, const At& at) {
  std::string text;
  for (int lane = 0; lane < lanes; ++lane) {
    text += fmt::format("{}{} {}", lane == 0 ? '<' : ',', type_name(type), at(lane));
  }
  return {text + '>', type, lanes};
}

inline Value lane_numbers(Type type, int lanes) { return sequence(type, lanes, std::identity()); }

/// A stack slot, which LLVM turns into registers.
struct Variable {
  Pointer address;
  Type type = Type::boolean;
  int lanes = 1;
};

class Code {
 public:
  /// `globals` gathers the declarations that the module needs.
  Code(const Isa& isa, std::set<std::string>& globals) : isa_(isa), globals_(globals) {}

  const Isa& isa() const { return isa_; }
  void declare(std::string global) { globals_.insert(std::move(global)); }

  template <class... Args>
  void line(fmt::format_string<Args...> text, Args&&... args) {
    append(fmt::format(text, std::forward<Args>(args)...));
  }

  /// An instruction with a result, whose name it returns.
  template <class... Args>
  std::string assign(fmt::format_string<Args...> text, Args&&... args) {
    return append_named(fmt::format(text, std::forward<Args>(args)...));
  }

  Value binary(std::string_view instruction, const Value& a, const Value& b);
  Value binary(std::string_view instruction, const Value& a, std::int64_t b) {
    return binary(instruction, a, like(a, b));
  }
  Value select(const Value& condition, const Value& a, const Value& b);
  /// An intrinsic that is overloaded on its first argument, and returns that type.
  Value intrinsic(std::string_view name, const Values& arguments, std::string_view flags = "");
  /// As C++ converts, for values that the target can hold.
  Value convert(const Value& value, Type to);
  Value bit_cast(const Value& value, Type to);
  Value from_bits(const Value& bits, Type to);
  Value to_bits(const Value& value);

  Value broadcast(const Value& value, int lanes);
  Value extract(const Value& vector, const Value& lane);
  /// Lane i of the result is lane at(i) of `a` followed by `b`.
  template <class At>
  Value shuffle(const Value& a, const Value& b, int lanes, const At& at) {
    return shuffle_by(a, b, sequence(Type::int32, lanes, at));
  }
  Value slice(const Value& vector, int first, int lanes);
  Value concatenate(Values vectors);

  /// A mask's lanes as the low bits of an int64.
  Value mask_bits(const Value& mask);
  /// The mask of the lanes below an int64 count, which is positive.
  Value first_lanes(const Value& count, int lanes);
  Value count_set(const Value& mask) { return intrinsic("ctpop", {mask_bits(mask)}); }
  Value any(const Value& mask) { return binary("icmp ne", mask_bits(mask), 0); }

  Pointer stack_memory(std::size_t bytes);
  Pointer offset(const Pointer& base, const Value& index, std::size_t stride);
  Pointer offset(const Pointer& base, std::size_t bytes) {
    return offset(base, literal(Type::int64, bytes), 1);
  }
  /// Bools are bytes in memory.
  Value load(const Pointer& from, Type type, int lanes = 1);
  void store(const Pointer& to, const Value& value);
  /// Relaxed. It returns the number that was there.
  Value atomic(std::string_view operation, const Pointer& at, const Value& operand);
  void prefetch(const Pointer& from, std::size_t bytes, std::size_t ahead);
  /// Offsets count values of the type that is moved.
  Value gather(const Pointer& base, const Value& offsets, Type type);
  void scatter(const Pointer& base, const Value& offsets, const Value& value);

  Variable variable(const Value& start);
  Value get(const Variable& variable);
  void set(const Variable& variable, const Value& value);

  /// Members of the Frame, by offsetof. Those that only go in are loaded once, at the entry.
  Value frame_number(std::size_t member);
  Pointer frame_pointer(std::size_t member);
  Pointer frame_pointer(std::size_t member, std::size_t index);
  Value constant(std::size_t slot, Type type);
  void set_frame_number(std::size_t member, const Value& value);

  Label label();
  void begin(const Label& block);
  void jump(const Label& block) { line("br label %{}", block); }
  /// Goes on if the condition holds, and to `otherwise` if not.
  void continue_if(const Value& condition, const Label& otherwise, bool seldom = false);

  void when(const Value& condition, const auto& body, bool seldom = false) {
    const Label after = label();
    continue_if(condition, after, seldom);
    body();
    jump(after);
    begin(after);
  }

  void choose(const Value& condition, const auto& then, const auto& otherwise) {
    const Label second = label();
    const Label after = label();
    continue_if(condition, second);
    then();
    jump(after);
    begin(second);
    otherwise();
    jump(after);
    begin(after);
  }

  void repeat_while(const auto& condition, const auto& body) {
    const Label head = label();
    const Label after = label();
    jump(head);
    begin(head);
    continue_if(condition(), after);
    body();
    jump(head);
    begin(after);
  }

  /// Leaves the function. What is written next is never reached.
  void leave();

  std::string definition(std::string_view name) const;

 private:
  void append(const std::string& text);
  std::string append_named(const std::string& text);
  Value shuffle_by(const Value& a, const Value& b, const Value& lanes);
  auto at_entry(const auto& write);

  const Isa& isa_;
  std::set<std::string>& globals_;
  std::string entry_;
  std::string body_;
  bool at_entry_ = false;
  int next_name_ = 0;
};

}  // namespace streamfuse::cpu

template <>
struct fmt::formatter<streamfuse::cpu::Value> : fmt::formatter<std::string_view> {
  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): fmt calls it on an object
  auto format(const streamfuse::cpu::Value& value, fmt::format_context& context) const {
    return fmt::format_to(context.out(), "{} {}", streamfuse::cpu::type_name(value.type, value.lanes),
                          value.name);
  }
};
