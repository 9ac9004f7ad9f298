#pragma once

#include <cstdint>

#include "ir/function.hpp"

namespace streamfuse::cpu {

/// The one argument of a compiled loop. Every member is 64 bits wide.
struct Frame {
  std::int64_t first = 0;  ///< The index of the first element to process.
  std::int64_t count = 0;
  std::int64_t output_start = 0;
  std::int64_t streaming = 0;  ///< Whether to write past the cache. The outputs are then aligned.
  std::int64_t parent = 0;     ///< For an expansion, the first element's parent.
  std::int64_t parents = 0;

  const Bits* constants = nullptr;
  void* const* inputs = nullptr;
  void* const* tables = nullptr;
  void* const* outputs = nullptr;
  /// The fold's total, coming out of a body; the earlier blocks' total, going into a finish.
  Bits* fold = nullptr;
  /// Applies an op from the op table to arrays of Bits, for arguments that SLEEF does not take.
  void (*evaluate)(std::int64_t op, std::int64_t type, Bits* a, const Bits* b, std::int64_t count) = nullptr;

  std::int64_t kept = 0;
  std::int64_t fault = 0;  ///< An ir::FaultKind. The loop returns as soon as it sets this.
  std::int64_t fault_value = 0;
  std::int64_t fault_limit = 0;
};

using Entry = void (*)(Frame* frame);

inline constexpr int cache_line = 64;

}  // namespace streamfuse::cpu
