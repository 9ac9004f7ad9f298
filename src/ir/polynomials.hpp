#pragma once

#include <optional>

#include "ir/expr.hpp"

namespace streamfuse::ir {

/// The math functions that are faster composed from fused multiply-adds than called; nothing for the others.
std::optional<Expr> polynomial(Op op, const Expr& x, const Expr& y);

}  // namespace streamfuse::ir
