#pragma once

#include <cstdint>

#include "backends/gpu/target.hpp"
#include "ir/kernel.hpp"

namespace streamfuse::gpu {

/// How a kernel's elements are shared among threads; see kernels/types.cl. All are powers of two.
struct Tiling {
  int group = 1;
  int team = 1;  ///< Threads that share a row.
  int pack = 1;
  int packs = 1;
  /// Whether the body is short enough to be worth a second copy with no bounds checks.
  bool is_light = false;

  int items() const { return pack * packs; }
  std::int64_t tile() const { return std::int64_t{group} / team * items(); }
};

/// Groups on each compute unit for kernels whose groups loop over many tiles.
inline constexpr int resident_groups = 4;

/// Throws if the elements are too large for the device's local memory.
Tiling choose_tiling(const ir::Kernel& kernel, const Target& target);

/// An upper bound on the size of the skeletons' Total.
std::size_t total_bytes(const ir::Kernel& kernel);

/// Whether the fold's result can depend on how its operands are grouped.
bool fold_rounds(const ir::Kernel& kernel);

}  // namespace streamfuse::gpu
