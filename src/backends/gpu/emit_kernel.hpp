#pragma once

#include <string>
#include <vector>

#include "backends/gpu/target.hpp"
#include "backends/gpu/tiling.hpp"
#include "ir/kernel.hpp"

namespace streamfuse::gpu {

/// Where things are in a launch's control buffer, in 64-bit words.
struct Control {
  static constexpr std::size_t fault = 0;  ///< Its kind, value and limit.
  static constexpr std::size_t ticket = 3;
  static constexpr std::size_t kept = 4;
  static constexpr std::size_t results = 5;  ///< A column for each member of the fold.

  /// A scan's groups' totals, or its tiles' statuses.
  static std::size_t workspace(const ir::Kernel& kernel) { return results + kernel.fold.size(); }
};

/// Every entry takes the same 64-bit arguments:
///
///     control, first_parents, inputs..., tables..., outputs..., constants..., [bins], parents,
///     tiles_per_group, size
struct Source {
  std::string text;
  std::vector<std::string> entries;  ///< In the order that they are launched.
  /// The constants that are arguments. If there are too many, one buffer of them all takes their place.
  std::vector<std::uint32_t> constant_slots;
  bool has_constant_buffer = false;
};

/// Throws if the target lacks something that the kernel's exact meaning needs.
Source emit_kernel(const ir::Kernel& kernel, const Target& target, const Tiling& tiling);

/// A hand-written kernel, after the prelude.
Source wrap_source(const std::string& text, const std::vector<std::string>& entries, const Target& target,
                   int group_size);

}  // namespace streamfuse::gpu
