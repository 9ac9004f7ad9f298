// The fields of a line, and the numbers in them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace streamfuse::io {

using Fields = std::vector<std::string_view>;

/// As a separator, it stands for any run of spaces and tabs.
inline constexpr char blanks = ' ';

inline bool is_blank(char c) { return c == ' ' || c == '\t'; }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_letter(char c) { return (c | 32) >= 'a' && (c | 32) <= 'z'; }

std::string_view trimmed(std::string_view text);
/// Its letters and digits, in lower case.
std::string simplified(std::string_view text);
/// In quotes, short and printable, for a message.
std::string shown(std::string_view text);

/// Drops quotes, padding, a comment, and empty fields at the end. False if a quote is not closed.
bool split(std::string_view line, char separator, Fields& fields);
Fields split(std::string_view line, char separator);

/// With a decimal point or a decimal comma.
std::optional<double> real_in(std::string_view field);
inline bool is_number(std::string_view field) { return real_in(field).has_value(); }

struct Integer {
  std::int64_t value;
  /// Such as 1.23457E+14, which is how spreadsheets and %g shorten a long one.
  bool looks_rounded = false;
};
/// If it is exactly one, as 12, 12.0 and 1.2e1 are, and its magnitude is below 2^63.
std::optional<Integer> integer_in(std::string_view field);

/// Whether its comma or point could also separate thousands, as in 1,234.
bool may_be_grouped(std::string_view number);

}  // namespace streamfuse::io
