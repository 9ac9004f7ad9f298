#include "io/text/fields.hpp"

#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace streamfuse::io {
namespace {

constexpr std::size_t none = std::string_view::npos;

bool starts_comment(std::string_view text) {
  if (!text.starts_with('#')) return text.starts_with('%') || text.starts_with("//");
  // A spreadsheet writes these in place of a value.
  constexpr std::array errors{"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"};
  return std::ranges::none_of(errors, [&](const char* error) { return text.starts_with(error); });
}

/// Of the quote that closes the one at the start. Two together stand for one.
std::size_t closing_quote(std::string_view text) {
  std::size_t at = text.find(text[0], 1);
  while (at != none && text.substr(at + 1).starts_with(text[0])) at = text.find(text[0], at + 2);
  return at;
}

/// Where the field ends, at a separator or a comment. 5% and a URL have no comment in them.
std::size_t end_of_field(std::string_view text, std::size_t from, char separator) {
  for (std::size_t at = from; at < text.size(); ++at) {
    if (separator == blanks ? is_blank(text[at]) : text[at] == separator) return at;
    const bool is_apart = at == from || is_blank(text[at - 1]) || (text[at] != '%' && is_digit(text[at - 1]));
    if (is_apart && starts_comment(text.substr(at))) return at;
  }
  return text.size();
}

/// Also the braces in which NetworkX writes an edge's attributes.
std::string_view unwrapped(std::string_view field) {
  constexpr std::string_view weight = "{'weight':";
  if (field == "{}") return {};
  if (field.starts_with(weight) && field.ends_with('}')) {
    return trimmed(field.substr(weight.size(), field.size() - weight.size() - 1));
  }
  const bool is_quoted =
      field.size() > 1 && (field[0] == '"' || field[0] == '\'') && field.back() == field[0];
  return is_quoted ? trimmed(field.substr(1, field.size() - 2)) : field;
}

std::string_view without_plus(std::string_view number) {
  return number.substr(number.starts_with('+') && !number.starts_with("+-") ? 1 : 0);
}

template <class T>
std::optional<T> digits_in(std::string_view text) {
  T value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string simplified(std::string_view text) {
  std::string simple;
  for (const char c : text) {
    if (is_letter(c) || is_digit(c)) simple += static_cast<char>(c | 32);
  }
  return simple;
}

std::string shown(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string printable;
  for (const unsigned char c : text.substr(0, longest)) {
    printable += (c >= ' ' && c <= '~') || c == '\t' ? std::string(1, c) : fmt::format("\\x{:02x}", c);
  }
  return fmt::format("'{}{}'", printable, text.size() > longest ? "..." : "");
}

bool split(std::string_view line, char separator, Fields& fields) {
  fields.clear();
  while (true) {
    while (!line.empty() && is_blank(line[0]) && (separator != '\t' || line[0] == ' ')) line.remove_prefix(1);
    std::size_t closed = 0;
    if (line.starts_with('"')) closed = closing_quote(line);
    if (closed == none) return false;
    if (line.starts_with('{') && line.find('}') != none) closed = line.find('}');
    const std::size_t end = end_of_field(line, closed, separator);
    fields.push_back(unwrapped(trimmed(line.substr(0, end))));
    if (end == line.size() || starts_comment(line.substr(end))) break;
    line.remove_prefix(end + 1);
  }
  // A spreadsheet quotes a comment that has a separator in it.
  if (starts_comment(fields[0])) fields.clear();
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return true;
}

Fields split(std::string_view line, char separator) {
  Fields fields;
  return split(line, separator, fields) ? fields : Fields{line};
}

std::optional<double> real_in(std::string_view field) {
  field = without_plus(field);
  if (field.ends_with(',') || field.starts_with(',')) return std::nullopt;
  const fast_float::parse_options options(fast_float::general, field.find(',') == none ? '.' : ',');
  double value = 0;
  const auto [end, error] = fast_float::from_chars_advanced(field.begin(), field.end(), value, options);
  return error == std::errc() && end == field.end() ? std::optional(value) : std::nullopt;
}

/// It works on the digits, since a double would round those past the 16th.
std::optional<Integer> integer_in(std::string_view field) {
  field = without_plus(field);
  if (const auto plain = digits_in<std::int64_t>(field); plain && *plain != INT64_MIN) return Integer{*plain};
  if (!is_number(field)) return std::nullopt;

  const std::size_t e = field.find_first_of("eE");
  const auto exponent = e == none ? std::optional(0) : digits_in<int>(without_plus(field.substr(e + 1)));
  if (!exponent) return std::nullopt;
  std::string digits(field.substr(0, e));
  std::int64_t zeros = *exponent;
  if (const std::size_t mark = digits.find_first_of(".,"); mark != none) {
    zeros -= digits.erase(mark, 1).size() - mark;
  }
  const bool is_padded = zeros > 0;
  if (digits.find_first_not_of("-0") == none) return Integer{0};
  for (; digits.ends_with('0'); ++zeros) digits.pop_back();
  if (zeros < 0 || zeros > 18) return std::nullopt;
  const bool looks_rounded = is_padded && digits.size() >= 6;
  const auto value = digits_in<std::int64_t>(digits.append(zeros, '0'));
  return value && *value != INT64_MIN ? std::optional(Integer{*value, looks_rounded}) : std::nullopt;
}

bool may_be_grouped(std::string_view number) {
  if (number.starts_with('-') || number.starts_with('+')) number.remove_prefix(1);
  const std::size_t mark = number.find_first_of(".,");
  return mark >= 1 && mark <= 3 && number[0] != '0' && number.size() == mark + 4 &&
         std::ranges::all_of(number.substr(mark + 1), is_digit);
}

}  // namespace streamfuse::io
