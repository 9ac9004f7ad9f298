#pragma once

#include <optional>

#include "ir/expr.hpp"

namespace streamfuse::ir {

/// exp, log, erf or erfc of a float32, without branches or calls; nothing for other ops.
std::optional<Expr> polynomial(Op op, const Expr& x);

}  // namespace streamfuse::ir
