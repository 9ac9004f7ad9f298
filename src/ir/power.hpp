#pragma once

#include "ir/expr.hpp"

namespace streamfuse::ir {

/// pow in either precision, from fused multiply-adds. The error before the last rounding is a small
/// part of a unit, so powers that the type can hold come out exact.
Expr power_by_series(const Expr& base, const Expr& exponent);

}  // namespace streamfuse::ir
