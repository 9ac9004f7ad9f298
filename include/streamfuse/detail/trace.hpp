// The tracer, with types erased. The templates of the public headers end in these calls.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <streamfuse/detail/op.hpp>
#include <streamfuse/detail/shared.hpp>
#include <streamfuse/dtype.hpp>

namespace streamfuse::ir {
struct Closure;
}

namespace streamfuse::detail {

/// A number's bytes, zero-extended.
using Bits = std::uint64_t;

template <class T>
using UnsignedLike =
    std::conditional_t<sizeof(T) == 1, std::uint8_t,
                       std::conditional_t<sizeof(T) == 2, std::uint16_t,
                                          std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>>;

template <Number T>
constexpr Bits to_bits(T value) {
  return std::bit_cast<UnsignedLike<T>>(value);
}

template <Number T>
constexpr T from_bits(Bits bits) {
  return std::bit_cast<T>(static_cast<UnsignedLike<T>>(bits));
}

/// A number that is either known now, or stands for an instruction of the kernel being traced.
struct Scalar {
  Bits bits = 0;            ///< The value, or the instruction.
  std::uint32_t scope = 0;  ///< The lambda that made it; 0 if it is known.
  Type type = Type::boolean;
  bool must_fit = false;  ///< A C++ integer that adopts another integer type may not change.

  bool is_known() const { return scope == 0; }
};

/// An array's elements at one moment, in row-major order.
struct Dense;
using Snapshot = Shared<const Dense>;

/// These compute at once when all operands are known, and record an instruction otherwise.
Scalar apply(Op op, Scalar a, Scalar b = {}, Scalar c = {});
Scalar convert(Scalar value, Type type);
Scalar reinterpret(Scalar value, Type type);
void look_up(const Snapshot& table, std::span<const Scalar> indices, std::span<Scalar> fields);

[[noreturn]] void fail_unknown_value();
bool is_tracing();

/// Control flow, while tracing. State that crosses a region's edge goes through variables.
void declare(std::span<Scalar> values_then_variables);
void read(std::span<Scalar> variables_then_values);
void write(std::span<const Scalar> variables, std::span<const Scalar> values);
void begin_if(Scalar condition);
void end_if();
void begin_loop();
void exit_unless(Scalar condition);
void end_loop();

using Closure = Shared<const ir::Closure>;

/// Records what `call` does with `parameters`, which come with their types set.
using Traceable = void (*)(void* context, const Scalar* parameters, Scalar* results);
Closure record(Traceable call, void* context, std::span<Scalar> parameters, std::span<Scalar> results);

}  // namespace streamfuse::detail
