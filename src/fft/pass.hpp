// One pass of a transform: a kernel of butterflies.
#pragma once

#include "runtime/device.hpp"

namespace streamfuse::fft {

/// A loop over butterflies. Its steps count real numbers.
struct Loop {
  std::int64_t extent;
  std::int64_t input_step;
  std::int64_t output_step;
  std::int64_t twiddle_step = 0;
};

/// Where the first butterfly's points are in a buffer of real numbers.
struct Side {
  void* buffer;
  std::int64_t real;
  std::int64_t imaginary;
  std::int64_t point_step = 0;
};

struct Pass {
  Type type;  ///< float32 or float64.
  int radix;
  /// The lanes of a vector, or neighbouring threads, share out the first loop. The last is the outermost.
  std::array<Loop, 3> loops;
  Side input;
  Side output;
  /// What each butterfly's terms are multiplied by: its column of the twiddles, or with none, the scale.
  void* twiddles;
  std::int64_t twiddle_row;
  double scale;
};

/// The caller holds a GraphLock.
void run(const Pass& pass, runtime::Device& device);

}  // namespace streamfuse::fft
