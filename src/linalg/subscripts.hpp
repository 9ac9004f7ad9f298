// Reading einsum's subscripts.
#pragma once

#include <streamfuse/array.hpp>

namespace streamfuse::linalg {

/// One for each axis: a letter's code, or for the axes of an ellipsis, their negative index within it.
using Labels = std::vector<int>;

struct Subscripts {
  std::vector<Labels> inputs;
  Labels output;
};

/// Throws unless they are well formed, and fit the operands' dimensions.
Subscripts parse_subscripts(std::string_view text, const std::vector<Array>& operands);

/// For a message.
std::string describe_label(int label);

}  // namespace streamfuse::linalg
