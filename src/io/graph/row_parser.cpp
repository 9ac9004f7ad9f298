#include "io/graph/row_parser.hpp"

#include "io/graph/plain_rows.hpp"

namespace streamfuse::io {
namespace {

bool needs_a_field(Role role) { return role != Role::ignored && role != Role::label; }

}  // namespace

bool is_empty_row(std::string_view line) {
  return line.find_first_not_of(" \t,;|\"") == std::string_view::npos;
}

/// As with %.3f, and unlike a spreadsheet that writes 3000 as 3.000 but 2 as 2.
bool RowParser::has_points_in_both_ids() const {
  for (std::size_t index = 0; index < fields_.size(); ++index) {
    const bool is_id = form_.roles[index] == Role::source || form_.roles[index] == Role::target;
    if (is_id && fields_[index].find('.') == std::string_view::npos) return false;
  }
  return form_.separator != ';';
}

std::int64_t RowParser::id_in(std::string_view field) const {
  const std::optional<Integer> id = integer_in(field);
  if (!id || id->value < form_.least_id || id->value > form_.largest_id) {
    fail(ErrorKind::file, "the id {} is not an integer from {} to {}", shown(field), form_.least_id,
         form_.largest_id);
  }
  if (id->looks_rounded) {
    fail(ErrorKind::file, "the id {} seems to have been rounded; save it with all its digits", shown(field));
  }
  if (may_be_grouped(field) && !has_points_in_both_ids()) {
    fail(ErrorKind::file, "the id {} is ambiguous; write it with digits alone", shown(field));
  }
  return id->value;
}

void RowParser::add_weight(std::string_view field) {
  if (const std::optional<Integer> integer = integer_in(field)) {
    columns.weights.add(integer->value);
  } else if (const std::optional<double> real = real_in(field); real && !form_.has_only_integers) {
    columns.weights.add(*real);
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
  if (field.empty() && role != Role::empty && needs_a_field(role)) {
    fail(ErrorKind::file, "field {} is empty", column);
  }
  switch (role) {
    case Role::source: columns.sources.add(id_in(field)); break;
    case Role::target: columns.targets.add(id_in(field)); break;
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
  for (std::size_t index = 0; index < count; ++index) {
    add_field(form_.roles[index], fields_[index], index + 1);
  }
}

BlockNotes RowParser::parse(std::string_view block) {
  notes_ = {};
  try {
    while (true) {
      // Until a point has been noted, a weight that has one is not plain.
      const bool takes_reals = notes_.point.is_surely_decimal && !form_.has_only_integers;
      notes_.lines += take_plain_rows(block, form_, takes_reals, columns);
      if (block.empty()) break;
      ++notes_.lines;
      add_row(take_line(block));
    }
  } catch (const Error& error) {
    notes_.fault = error.what();
  }
  return notes_;
}

}  // namespace streamfuse::io
