#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace streamfuse {

/// 128 bits, enough to stand for what was hashed without comparing it.
struct Hash {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  auto operator<=>(const Hash&) const = default;
  std::string hex() const;
};

Hash hash_bytes(std::string_view bytes);

}  // namespace streamfuse
