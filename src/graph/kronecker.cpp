// Graph 500's generator. Each bit of an edge's ends picks a quarter of the matrix, with the chances 0.57,
// 0.19, 0.19 and 0.05, and the vertices are then shuffled.
#include <streamfuse/streamfuse.hpp>

#include "base/fail.hpp"

namespace streamfuse::graph {

namespace {

constexpr int largest_scale = 30;
constexpr int levels_in_a_draw = 8;

constexpr std::uint32_t in_16_bits(double chance) { return static_cast<std::uint32_t>(chance * 65536); }

}  // namespace

Edges kronecker(int scale, std::int64_t degree, Random& random) {
  if (scale < 0 || scale > largest_scale || degree < 0 || degree > (std::int64_t{UINT32_MAX} >> scale)) {
    fail(ErrorKind::value,
         "kronecker: the scale must be from 0 to {}, with fewer than 2^32 edges, but it is {} and the degree "
         "{}",
         largest_scale, scale, degree);
  }
  const std::int64_t size = std::int64_t{1} << scale;
  const auto labels = table<std::int32_t>(astype(permutation(size, random), int32));
  const Array ends = iota(degree * size).map([&, draw = random.draw()](auto edge) {
    Var<std::uint32_t> from = 0;
    Var<std::uint32_t> to = 0;
    std::array<Var<std::uint32_t>, 4> words{};
    for (int level = 0; level < scale; ++level) {
      if (level % levels_in_a_draw == 0) words = draw.bits((edge * 4) + (level / levels_in_a_draw));
      const auto roll = (words[level / 2 % 4] >> (level % 2 * 16)) & 0xFFFF;
      const auto is_low = roll >= in_16_bits(0.76);
      from = (from * 2) + cast<std::uint32_t>(is_low);
      to = (to * 2) + cast<std::uint32_t>(roll >= select(is_low, in_16_bits(0.95), in_16_bits(0.57)));
    }
    return std::tuple{labels(from), labels(to)};
  });
  return {ends.field("f0"), ends.field("f1"), {}, Vertices::counted(size)};
}

}  // namespace streamfuse::graph
