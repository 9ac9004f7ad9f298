// Element types that several tests use.
#pragma once

#include <streamfuse/streamfuse.hpp>

namespace support {

struct Trade {
  float price;
  std::int32_t shares;
};
STREAMFUSE_RECORD(Trade, price, shares);

struct Padded {
  std::int8_t tag;
  std::int64_t wide;
  std::uint16_t narrow;
  bool flag;
};
STREAMFUSE_RECORD(Padded, tag, wide, narrow, flag);

struct Nested {
  std::uint8_t kind;
  Padded inner;
  std::array<Trade, 2> trades;
};
STREAMFUSE_RECORD(Nested, kind, inner, trades);

/// x -> scale * x + shift. Composing these is associative, and does not commute.
struct Affine {
  std::uint32_t scale;
  std::uint32_t shift;
};
STREAMFUSE_RECORD(Affine, scale, shift);

inline streamfuse::Traced<Affine> compose(const streamfuse::Traced<Affine>& first,
                                          const streamfuse::Traced<Affine>& second) {
  return {first.scale * second.scale, (first.shift * second.scale) + second.shift};
}

/// An odd scale, so that a long product forgets none of its factors.
inline streamfuse::Traced<Affine> to_affine(const streamfuse::Var<std::uint32_t>& x) {
  return {x | 1, x >> 3};
}

}  // namespace support
