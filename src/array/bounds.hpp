// Keeping what is pending from growing without end.
#pragma once

#include "plan/value.hpp"

namespace streamfuse::detail {

/// For a value that has just been recorded. It may evaluate that, or others.
void keep_within_bounds(plan::Value& value);

}  // namespace streamfuse::detail
