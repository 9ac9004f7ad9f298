#pragma once

#include <cstddef>
#include <string_view>

namespace streamfuse::gpu {

/// What the shared GPU code needs to know about a device.
struct Target {
  std::string_view prelude;
  int compute_units = 1;
  int largest_group = 256;  ///< A power of two.
  std::size_t local_bytes = 0;
  std::size_t most_arguments = 0;  ///< Of 8 bytes each.

  /// Warps of 32 with shuffles, and a promise that a group keeps running once it has started.
  bool has_warps = false;
  /// A CPU, which does best with one thread in a group and long loops.
  bool is_serial = false;

  bool has_float64 = true;
  bool has_wide_atomics = true;
  bool has_subnormals = true;      ///< In float32.
  bool has_exact_division = true;  ///< And square root, in float32.
};

}  // namespace streamfuse::gpu
