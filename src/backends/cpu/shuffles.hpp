// Moving values between lanes, and between records in memory and one vector for each word.
#pragma once

#include "backends/cpu/code.hpp"
#include "ir/function.hpp"

namespace streamfuse::cpu {

/// Lane i of the result is lane indices[i] of `vector`, which has the ISA's lanes.
Value permute(Code& code, const Value& vector, const Value& indices);

/// The indices for `permute` that bring the mask's lanes to the front, in order.
Value compaction_indices(Code& code, const Value& mask);

/// Each word of `lanes` consecutive elements.
Values load_elements(Code& code, const Pointer& from, const ir::Port& port, int lanes);

/// With `streaming`, `to` is aligned and the cache is bypassed.
void store_elements(Code& code, const Pointer& to, const Values& words, const Value& streaming);

}  // namespace streamfuse::cpu
