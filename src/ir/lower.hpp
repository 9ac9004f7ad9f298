#pragma once

#include "ir/kernel.hpp"

namespace streamfuse::ir {

/// Rewrites that suit some devices.
struct Lowering {
  /// Composes the hottest functions from fused multiply-adds.
  bool polynomials = false;
  /// Divides integers of up to 32 bits in float64, which is exact and has vector instructions.
  bool divide_integers_as_floats = false;
  /// Takes float32 quotients and roots in float64, which rounds them correctly on any device.
  bool widen_float32_division = false;
};

/// The kernel as an emitter wants it: simplified and verified, with each corner case (division by
/// zero, oversized shifts, saturating casts, NaN in min and max) spelled out, so that a device's
/// own instructions are only ever used where all devices agree.
Kernel lower(Kernel kernel, const Lowering& lowering);

}  // namespace streamfuse::ir
