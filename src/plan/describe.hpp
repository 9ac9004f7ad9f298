#pragma once

#include <string>

#include "plan/fuser.hpp"

namespace streamfuse::plan {

/// A few lines on each kernel: its stages, the bytes that it moves and why it ends where it does. Its
/// placement's lines follow them.
std::string describe(const Plan& plan, std::int64_t source_size, std::span<const std::string> placements);

}  // namespace streamfuse::plan
