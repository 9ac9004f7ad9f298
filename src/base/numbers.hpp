#pragma once

#include <cstdint>
#include <streamfuse/detail/trace.hpp>

namespace streamfuse {

using detail::Bits;
using detail::from_bits;
using detail::to_bits;

/// No array or stream has this many elements, so the sum of two sizes cannot overflow.
inline constexpr std::int64_t size_limit = std::int64_t{1} << 62;

constexpr std::int64_t divide_up(std::int64_t value, std::int64_t step) { return (value + step - 1) / step; }
constexpr std::int64_t round_up(std::int64_t value, std::int64_t step) {
  return divide_up(value, step) * step;
}

constexpr int bit_width(Type type) { return 8 * static_cast<int>(size_of(type)); }
constexpr Type unsigned_like(Type type) { return integer_type(size_of(type), false); }

/// `value` as a number of `type`, which must be able to hold it.
template <Number T>
constexpr Bits bits_as(Type type, T value) {
  return visit(type, [&]<class Target>(Target) { return to_bits(static_cast<Target>(value)); });
}

/// The ends of a type's order: the infinities, for floats.
Bits lowest_of(Type type);
Bits highest_of(Type type);

/// count * itemsize. Throws if no machine could hold that.
std::size_t byte_count(std::int64_t count, std::size_t itemsize);

/// The product of the extents. Throws if one is negative or the product is too large.
std::int64_t element_count(std::span<const std::int64_t> shape);

std::string format_number(Type type, Bits bits);

}  // namespace streamfuse
