#pragma once

#include "ir/function.hpp"

namespace streamfuse::ir {

/// Folds literals, shares repeated values and drops dead code. It never changes a result's bits or
/// removes a check that could fail.
Function simplify(const Function& function);

}  // namespace streamfuse::ir
