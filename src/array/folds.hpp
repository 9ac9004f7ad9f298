// The built-in operators of reductions and scans.
#pragma once

#include "array/state.hpp"

namespace streamfuse::detail {

/// float16 accumulates in float32.
inline Type accumulator_of(Type type) { return type == float16 ? float32 : type; }

inline Type summing_type(Type type) {
  return type == boolean || is_signed(type) ? int64 : is_integer(type) ? uint64 : type;
}

/// Integers are averaged in float64.
Array as_inexact(const Array& x, std::string_view name);

/// A reduce with no operand yet: its function combines two elements, and its leaves are the identity.
Shared<Value> make_fold(Op op, Type type, std::span<const std::int64_t> shape, Device device);

}  // namespace streamfuse::detail
