// The Python literals that a .npy header is written in.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace streamfuse::io {

struct Literal {
  enum class Kind : std::uint8_t { boolean, integer, text, tuple, list, dict };

  Kind kind = Kind::integer;
  std::int64_t number = 0;
  std::string text{};
  std::vector<Literal> items{};  ///< A dict's keys and values alternate.
};

/// Text that is not UTF-8 is Latin-1. Strings come back in UTF-8.
Literal parse_literal(std::string_view source, bool is_utf8);

/// A string literal for UTF-8 text.
std::string quote(std::string_view text);

}  // namespace streamfuse::io
