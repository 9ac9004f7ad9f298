#pragma once

#include <span>
#include <string>

#include "measure.hpp"

namespace cli {

/// One line on whether a GPU paid. It leaves predictions out.
std::string verdict(std::span<const Row> rows);

/// One line on whether the GPUs in a file of profiles would pay, beside the best CPU there or here.
std::string predicted_verdict(std::span<const Row> rows, const std::string& file);

}  // namespace cli
