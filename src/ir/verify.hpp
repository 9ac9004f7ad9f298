#pragma once

#include <string>

#include "ir/function.hpp"

namespace streamfuse::ir {

std::string to_string(const Function& function);

/// Throws std::logic_error, with the function's text, if its types or its regions are wrong.
void verify(const Function& function);

}  // namespace streamfuse::ir
