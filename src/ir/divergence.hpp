#pragma once

#include <vector>

#include "ir/function.hpp"

namespace streamfuse::ir {

/// For each instruction, whether its value may differ between elements that run side by side, given
/// the same for the parameters. For one that opens a region: whether they may part ways there.
std::vector<bool> find_divergence(const Function& function, std::vector<bool> parameters);

}  // namespace streamfuse::ir
