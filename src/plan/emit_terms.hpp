// Terms as IR. Each is computed in the outermost loop that has all of its ranges.
#pragma once

#include "plan/loops.hpp"

namespace streamfuse::plan {

/// The terms have no reduce, and their one store, if they have any, is taken as the result.
Flat emit_flat(const Request& request, const Terms& terms);

Rows emit_rows(const Request& request, const Terms& terms, const Loops& loops);

}  // namespace streamfuse::plan
