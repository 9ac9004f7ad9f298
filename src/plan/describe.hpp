#pragma once

#include <string>

#include "plan/fuser.hpp"

namespace streamfuse::plan {

/// A few lines on each kernel: its stages, the bytes that it moves and why it ends where it does.
std::string describe(const Plan& plan, std::int64_t source_size);

}  // namespace streamfuse::plan
