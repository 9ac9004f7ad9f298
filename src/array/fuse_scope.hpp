#pragma once

#include "array/state.hpp"

namespace streamfuse::detail {

/// Whether a FuseScope will see to it that what reads these operands runs in time.
bool defer_reading(std::span<const View> operands);

}  // namespace streamfuse::detail
