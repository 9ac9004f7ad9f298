#include "backends/gpu/tiling.hpp"

#include <algorithm>
#include <bit>

#include "base/fail.hpp"

namespace streamfuse::gpu {

namespace {

constexpr std::size_t access_bytes = 16;
constexpr int warp = 32;

/// The largest power of two from 1 to `most` that is no more than `ideal`.
int fit(std::size_t ideal, std::size_t most) {
  return static_cast<int>(std::bit_floor(std::clamp<std::size_t>(ideal, 1, most)));
}

std::size_t element_bytes(const ir::Kernel& kernel) {
  std::size_t bytes = 0;
  for (const ir::Id result : kernel.body.results.view().subspan(kernel.filters ? 1 : 0)) {
    bytes += size_of(kernel.body.type(result));
  }
  return std::max({bytes, itemsize(kernel.inputs), itemsize(kernel.outputs), std::size_t{1}});
}

std::size_t local_bytes(const ir::Kernel& kernel, const Target& target, const Tiling& tiling) {
  std::size_t bytes = 256;
  if (kernel.source == ir::Source::expansion) bytes += 2 * tiling.tile();
  if (kernel.sink == ir::Sink::store) return bytes;
  const bool scans = kernel.sink == ir::Sink::scan;
  if (scans && tiling.group > 1) {
    bytes += (tiling.tile() + (tiling.tile() / 32) + 8) * itemsize(kernel.outputs);
  }
  const int totals = target.has_warps
                         ? (tiling.group / warp) + (scans && fold_rounds(kernel) ? tiling.group : 0)
                         : tiling.group + (tiling.group / 16) + 2;
  return bytes + (totals * total_bytes(kernel));
}

Tiling ideal_tiling(const ir::Kernel& kernel, const Target& target) {
  const auto cost = static_cast<std::size_t>(kernel.cost() + 1);
  Tiling tiling{.is_light = cost <= 64 && kernel.body.code.size() <= 256};
  if (kernel.source == ir::Source::rows) {
    const int group = target.is_serial ? 1 : target.largest_group;
    const int team = fit(kernel.spread, group);
    if (kernel.rows != ir::RowCode::vector) {
      return {.group = kernel.rows == ir::RowCode::scalar ? group : team, .team = team};
    }
    return {.group = group, .team = fit(kernel.spread <= 64 ? kernel.spread / 2 : kernel.spread / 4, group)};
  }
  if (target.is_serial) {
    tiling.is_light = kernel.body.code.size() <= 1024;
    tiling.packs = fit(std::min(4096 / element_bytes(kernel), (1 << 17) / cost), 256);
    return tiling;
  }
  // 64 bytes a thread keeps memory busy; a long body keeps the device busy without that.
  const std::size_t for_memory = 4 * access_bytes / element_bytes(kernel);
  const int items = fit(
      std::min(kernel.fold.size() > 0 ? std::max<std::size_t>(for_memory, 2) : for_memory, 1024 / cost), 16);
  std::size_t widest = 1;
  if (kernel.source == ir::Source::indices) {
    for (const ir::Port& port : kernel.inputs) widest = std::max(widest, port.itemsize());
  }
  if (kernel.sink == ir::Sink::store) widest = std::max(widest, itemsize(kernel.outputs));
  tiling.group = target.largest_group;
  tiling.pack = fit(access_bytes / std::min(access_bytes, widest & -widest), items);
  tiling.packs = items / tiling.pack;
  return tiling;
}

}  // namespace

std::size_t total_bytes(const ir::Kernel& kernel) {
  std::size_t bytes = kernel.filters ? 8 : 0;
  for (std::size_t member = 0; member < kernel.fold.size(); ++member) {
    const std::size_t size = size_of(kernel.fold.type(member));
    bytes = ((bytes + size - 1) / size * size) + size;
  }
  return (bytes + 7) / 8 * 8;
}

bool fold_rounds(const ir::Kernel& kernel) {
  return std::ranges::any_of(kernel.fold.combine.code,
                             [](const ir::Instruction& each) { return is_float(each.type); });
}

Tiling choose_tiling(const ir::Kernel& kernel, const Target& target) {
  Tiling tiling = ideal_tiling(kernel, target);
  while (local_bytes(kernel, target, tiling) > target.local_bytes) {
    if (tiling.packs > 1) {
      tiling.packs /= 2;
    } else if (tiling.pack > 1) {
      tiling.pack /= 2;
    } else if (tiling.group > (target.has_warps ? warp : 1)) {
      tiling.group /= 2;
    } else {
      fail(ErrorKind::device,
           "elements of {} bytes need more than this device's {} bytes of local memory; split the record",
           element_bytes(kernel), target.local_bytes);
    }
  }
  return tiling;
}

}  // namespace streamfuse::gpu
