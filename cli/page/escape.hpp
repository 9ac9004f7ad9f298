#pragma once

#include <fmt/core.h>

#include <string>

namespace cli {

/// Text as it must be written between HTML's tags, or in a quoted attribute.
inline std::string escape(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    const bool is_markup = std::string_view("<>&\"'").find(letter) != std::string_view::npos;
    escaped += is_markup ? fmt::format("&#{};", int{letter}) : std::string(1, letter);
  }
  return escaped;
}

}  // namespace cli
