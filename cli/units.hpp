#pragma once

#include <fmt/core.h>

#include <array>
#include <string>

namespace cli {

/// Three digits, with the SI prefix that suits them: "12.5 GB/s", "40 µs", or with no unit, "4.19M".
inline std::string with_prefix(double value, std::string_view unit = "") {
  constexpr std::array prefixes{"n", "µ", "m", "", "k", "M", "G", "T", "P"};
  std::size_t chosen = 3;
  for (; value >= 999.5 && chosen + 1 < prefixes.size(); ++chosen) value /= 1e3;
  for (; value > 0 && value < 0.9995 && chosen > 0; --chosen) value *= 1e3;
  return fmt::format("{:.3g}{}{}{}", value, unit.empty() ? "" : " ", prefixes[chosen], unit);
}

}  // namespace cli
