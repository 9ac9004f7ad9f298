// A quick pass takes the rows that are plain numbers. It leaves any other to one that knows every rule.
#include "io/graph/row_parser.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>

namespace streamfuse::io {
namespace {

// These return where they stopped, or null if the text is anything else.

const char* past_separator(const char* at, char separator) {
  if (separator == blanks ? !is_blank(*at) : *at != separator) return nullptr;
  ++at;
  while (*at == ' ') ++at;
  return at;
}

const char* past_digits(const char* at, const char* end, std::int64_t& value) {
  std::uint64_t digits = 0;
  const auto [past, error] = std::from_chars(at, end, digits);
  value = static_cast<std::int64_t>(digits);
  return error == std::errc() && value >= 0 ? past : nullptr;
}

const char* past_real(const char* at, const char* end, double& value) {
  const auto [past, error] = fast_float::from_chars(at, end, value);
  return error == std::errc() && std::abs(value) < exact_limit ? past : nullptr;
}

bool needs_a_field(Role role) { return role != Role::ignored && role != Role::label; }

}  // namespace

bool is_empty_row(std::string_view line) {
  return line.find_first_not_of(" \t,;|\"") == std::string_view::npos;
}

const char* RowParser::add_plain_row(const char* at, const char* end) {
  std::int64_t source = form_.least_id;
  std::int64_t target = form_.least_id;
  std::int64_t integer = 0;
  std::int64_t unused = 0;
  double real = 0;
  // Until a point has been noted, one in a weight needs the other pass.
  const bool takes_reals = notes_.point.is_surely_decimal && !form_.has_only_integers;
  while (*at == ' ') ++at;
  for (const Role& role : form_.roles) {
    if (&role != form_.roles.data()) at = past_separator(at, form_.separator);
    if (at == nullptr) return nullptr;
    switch (role) {
      case Role::source: at = past_digits(at, end, source); break;
      case Role::target: at = past_digits(at, end, target); break;
      case Role::weight: at = takes_reals ? past_real(at, end, real) : past_digits(at, end, integer); break;
      case Role::ignored: at = past_digits(at, end, unused); break;
      case Role::arc: at = *at == 'a' ? at + 1 : nullptr; break;
      default: return nullptr;
    }
    if (at == nullptr) return nullptr;
  }
  while (is_blank(*at) || *at == form_.separator) ++at;
  const int line_end = line_end_at(at);
  if (line_end == 0 || std::min(source, target) < form_.least_id ||
      std::max(source, target) > form_.largest_id)
    return nullptr;

  if (has_ids_) {
    sources.integers.push_back(source);
    targets.integers.push_back(target);
  }
  if (has_weights_) takes_reals ? weights.add(real) : weights.add(integer);
  return at + line_end;
}

std::int64_t RowParser::id_in(std::string_view field) const {
  const std::optional<Integer> id = integer_in(field);
  if (!id || id->value < form_.least_id || id->value > form_.largest_id) {
    fail(ErrorKind::file, "the id {} is not an integer from {} to {}", shown(field), form_.least_id,
         form_.largest_id);
  }
  if (id->looks_rounded)
    fail(ErrorKind::file, "the id {} seems to have been rounded; save it with all its digits", shown(field));
  if (may_be_grouped(field) && (form_.separator == ';' || field.find(',') != std::string_view::npos)) {
    fail(ErrorKind::file, "the id {} is ambiguous; write it with digits alone", shown(field));
  }
  return id->value;
}

void RowParser::add_weight(std::string_view field) {
  if (const std::optional<Integer> integer = integer_in(field)) {
    weights.add(integer->value);
  } else if (const std::optional<double> real = real_in(field); real && !form_.has_only_integers) {
    weights.add(*real);
  } else {
    fail(ErrorKind::file, "the weight {} is not {}", shown(field),
         form_.has_only_integers ? "a 64-bit integer, as the header promises" : "a number");
  }
  const std::size_t mark = field.find_first_of(".,");
  if (mark == std::string_view::npos) return;
  MarkUse& use = field[mark] == ',' ? notes_.comma : notes_.point;
  if (!use.first) use.first = Line{notes_.lines, std::string(field)};
  // Those who separate fields with semicolons may separate thousands with points.
  use.is_surely_decimal |= !may_be_grouped(field) || (field[mark] == '.' && form_.separator != ';');
}

void RowParser::add_field(Role role, std::string_view field, std::size_t column) {
  if (field.empty() && role != Role::empty && needs_a_field(role))
    fail(ErrorKind::file, "field {} is empty", column);
  switch (role) {
    case Role::source: sources.add(id_in(field)); break;
    case Role::target: targets.add(id_in(field)); break;
    case Role::weight: add_weight(field); break;
    case Role::ignored: break;
    case Role::label:
      if (!is_number(field)) break;
      fail(ErrorKind::file,
           "field {} is a number here but not in the first row; name its column weight or label", column);
    case Role::empty:
      if (field.empty()) break;
      fail(ErrorKind::file, "field {} is {}, but line {} leaves it empty", column, shown(field), form_.line);
    case Role::arc:
      if (field != "a") fail(ErrorKind::file, "it starts with {}, not with a or c", shown(field));
  }
}

void RowParser::add_row(std::string_view line) {
  if (form_.roles[0] == Role::arc && trimmed(line).starts_with('c')) return;
  if (is_empty_row(line) || line == form_.header) return;
  if (!split(line, form_.separator, fields_)) fail(ErrorKind::file, "a quote is not closed");
  const std::size_t count = fields_.size();
  if (count == 0) return;
  if (count > form_.roles.size() ||
      std::any_of(form_.roles.begin() + count, form_.roles.end(), needs_a_field)) {
    fail(ErrorKind::file, "{} has {} field{}, but line {} calls for {}", shown(line), count,
         count == 1 ? "" : "s", form_.line, form_.roles.size());
  }
  for (std::size_t index = 0; index < count; ++index)
    add_field(form_.roles[index], fields_[index], index + 1);
}

BlockNotes RowParser::parse(std::string_view block) {
  notes_ = {};
  try {
    while (!block.empty()) {
      ++notes_.lines;
      if (const char* next = add_plain_row(block.begin(), block.end())) {
        block = {next, block.end()};
      } else {
        add_row(take_line(block));
      }
    }
  } catch (const Error& error) {
    notes_.fault = error.what();
  }
  return notes_;
}

}  // namespace streamfuse::io
