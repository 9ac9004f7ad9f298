#pragma once

#include "backends/cpu/code.hpp"
#include "ir/ops.hpp"

namespace streamfuse::cpu {

/// One of the op table's math functions, by SLEEF.
Value call_math(Code& code, ir::Op op, Values arguments);

/// What Frame::evaluate points to. The results replace `a`.
void evaluate_on_host(std::int64_t op, std::int64_t type, Bits* a, const Bits* b, std::int64_t count);

}  // namespace streamfuse::cpu
