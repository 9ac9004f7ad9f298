#include "base/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "base/fail.hpp"

namespace streamfuse {

Bits lowest_of(Type type) {
  if (is_float(type)) return bits_as(type, -std::numeric_limits<double>::infinity());
  return visit(type, []<class T>(T) { return to_bits(std::numeric_limits<T>::lowest()); });
}

Bits highest_of(Type type) {
  if (is_float(type)) return bits_as(type, std::numeric_limits<double>::infinity());
  return visit(type, []<class T>(T) { return to_bits(std::numeric_limits<T>::max()); });
}

std::size_t byte_count(std::int64_t count, std::size_t itemsize) {
  std::int64_t bytes = 0;
  if (__builtin_mul_overflow(count, itemsize, &bytes) || bytes >= size_limit) {
    fail(ErrorKind::memory, "out of memory: no device can hold {} elements of {} bytes", count, itemsize);
  }
  return bytes;
}

std::int64_t element_count(std::span<const std::int64_t> shape) {
  std::int64_t count = 1;
  bool is_too_large = false;
  for (const std::int64_t extent : shape) {
    if (extent < 0) fail(ErrorKind::value, "the shape ({}) has a negative extent", fmt::join(shape, ", "));
    is_too_large |= __builtin_mul_overflow(count, extent, &count) || count >= size_limit;
  }
  if (is_too_large && std::ranges::count(shape, 0) == 0) {
    fail(ErrorKind::value, "the shape ({}) has 2^62 elements or more", fmt::join(shape, ", "));
  }
  return count;
}

std::string format_number(Type type, Bits bits) {
  return visit(type, [&]<class T>(T) { return fmt::format("{}", from_bits<T>(bits)); });
}

}  // namespace streamfuse
