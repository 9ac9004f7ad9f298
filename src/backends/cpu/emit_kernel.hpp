#pragma once

#include <string>
#include <vector>

#include "backends/cpu/isa.hpp"
#include "ir/kernel.hpp"

namespace streamfuse::cpu {

/// The LLVM module of a lowered kernel. Its two entries, by sink:
///
///     store    body writes the outputs.
///     reduce   body leaves the total in Frame::fold.
///     scan     body writes the kept elements to columns, which are its Frame::outputs, each with its
///              prefix within the block, and sets Frame::kept and Frame::fold. finish then reads the
///              columns as its Frame::inputs, and writes the outputs.
std::string emit_kernel(const ir::Kernel& kernel, const Isa& isa, int lanes);

int choose_lanes(const ir::Kernel& kernel, const Isa& isa);

/// A scan's columns. Each needs room for a vector more than the block.
std::vector<ir::Port> scan_columns(const ir::Kernel& kernel);

}  // namespace streamfuse::cpu
