#pragma once

#include <span>
#include <string>

#include "measure.hpp"

namespace cli {

std::string format_table(std::span<const Row> rows);
std::string format_json(std::span<const Row> rows);

}  // namespace cli
