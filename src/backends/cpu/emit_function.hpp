#pragma once

#include "backends/cpu/appender.hpp"
#include "ir/kernel.hpp"

namespace streamfuse::cpu {

/// Writes one of a lowered kernel's functions in line, for the lanes of `active`, of which there is
/// at least one. Values that are the same in all lanes are kept as scalars, but the results are vectors.
Values emit_function(Code& code, const ir::Kernel& kernel, const ir::Function& function,
                     const Values& arguments, const Value& active, Appender* appender = nullptr);

}  // namespace streamfuse::cpu
