// Edge lists as people save them: where the edges start, what separates their fields, and which is which.
#include <ranges>

#include "io/graph/column_names.hpp"
#include "io/graph/formats.hpp"

namespace streamfuse::io {
namespace {

/// A comma may be decimal beside the first two, and spaces may be padding beside any.
constexpr std::array separators{';', '\t', ',', '|', blanks};

Fields filled(Fields fields) {
  std::erase(fields, "");
  return fields;
}

/// By the first separator with which it names both ends, since a header may not have the rows' own.
Fields header_names(std::string_view line) {
  for (const char separator : separators) {
    if (Fields names = split(line, separator); named_ends(names)) return names;
  }
  return {};
}

bool is_value(std::string_view field) {
  const std::string simple = simplified(field);
  return is_number(field) || simple == "na" || simple == "null" || simple == "none";
}

/// A word of another alphabet, as against a number with an odd sign or space before it.
bool is_foreign(std::string_view word) {
  return (word[0] & 0x80) != 0 && std::ranges::none_of(word, is_digit);
}

std::int64_t word_count(std::string line) {
  std::ranges::replace_if(line, [](char c) { return std::ranges::count(separators, c) > 0; }, blanks);
  return std::ranges::count_if(split(line, blanks), [](std::string_view word) {
    return !word.empty() && (is_letter(word[0]) || is_foreign(word)) && !is_value(word);
  });
}

/// A title must not look like an edge: by having values in as many fields, or by having little else.
void check_title(const Line& title, char separator, std::size_t width) {
  const Fields fields = filled(split(title.text, separator));
  if (fields.empty()) return;
  const bool has_value = std::ranges::any_of(fields, is_value);
  const std::int64_t words = word_count(title.text);
  const bool is_numeric =
      has_value || is_digit(fields[0][0]) || (words == 0 && std::ranges::any_of(title.text, is_digit));
  if (((has_value || words == 0) && fields.size() == width) || (is_numeric && words < 2)) {
    fail(ErrorKind::file,
         "line {}: {} is not an edge, which has two integer ids; if it is a title, start it with #",
         title.number, shown(title.text));
  }
}

struct Header {
  Line line;
  /// These point into the preamble.
  Fields names;
  bool is_comment = false;
};

std::optional<Header> find_header(const Preamble& preamble, char separator, std::size_t width) {
  for (const Line& title : preamble.titles | std::views::reverse) {
    const Fields names = header_names(title.text);
    const std::optional<Ends> ends = named_ends(names);
    // Such as "Flights from Oslo to Rome".
    const bool is_prose =
        ends && names == split(title.text, blanks) && ends->source < ends->target && ends->target >= width;
    if (ends && !is_prose) return Header{title, names};
  }
  if (!preamble.titles.empty()) {
    const Line& last = preamble.titles.back();
    const Fields names = split(last.text, separator);
    const bool fits = separator == blanks ? names.size() == width : names.size() >= width;
    if (fits && std::ranges::none_of(names, is_value) && word_count(last.text) > 1) {
      const bool is_second = std::ranges::any_of(preamble.titles, [&](const Line& title) {
        return title.number == last.number - 1 && filled(split(title.text, separator)).size() == width;
      });
      if (is_second && separator != blanks) {
        fail(ErrorKind::file,
             "line {}: {} may be a second header or an edge without integer ids; keep one header, which "
             "names source and target",
             last.number, shown(last.text));
      }
      return Header{last, names};
    }
  }
  if (preamble.commented_header) {
    const Fields names = header_names(preamble.commented_header->text);
    if (names.size() == width) return Header{*preamble.commented_header, names, true};
  }
  return std::nullopt;
}

std::vector<Role> roles_unnamed(const Fields& row) {
  std::vector<Role> roles;
  std::vector unused{Role::weight, Role::target, Role::source};
  for (const std::string_view field : row) {
    if (unused.empty()) {
      fail(ErrorKind::file,
           "it has {} fields, so it is ambiguous; add a header that names the source, the target and any "
           "weight",
           row.size());
    }
    roles.push_back(field.empty() ? Role::empty : unused.back());
    if (!field.empty()) unused.pop_back();
  }
  return roles;
}

}  // namespace

void Preamble::add(const Line& line) {
  const std::string_view text = trimmed(line.text);
  if (is_empty_row(text)) return;
  const std::string_view unquoted = text.substr(text[0] == '"' ? 1 : 0);
  if (unquoted.size() > 4 && simplified(unquoted.substr(0, 3)) == "sep" && unquoted[3] == '=') {
    separator = unquoted[4];
  } else if (split(text, blanks).empty()) {
    const std::string_view comment = text.substr(std::min(text.find_first_not_of("#%/"), text.size()));
    if (!header_names(comment).empty()) commented_header = Line{line.number, std::string(comment)};
  } else {
    titles.push_back(line);
    const bool is_dimacs_comment = text.starts_with("c ");
    if (const auto ends = named_ends(header_names(line.text)); ends && !is_dimacs_comment) ends_ = ends;
  }
}

std::optional<char> Preamble::separator_of_edge(std::string_view line) const {
  for (const char each : separators) {
    const char tried = separator.value_or(each);
    const Fields fields = split(line, tried);
    const auto has_numbers = [](const Fields& row, Ends ends) {
      return std::max(ends.source, ends.target) < row.size() && is_number(row[ends.source]) &&
             is_number(row[ends.target]);
    };
    if (has_numbers(filled(fields), {0, 1}) || (ends_ && has_numbers(fields, *ends_))) return tried;
  }
  return std::nullopt;
}

graph::Edges read_edge_list(TextFile& file, const Preamble& preamble, const Line& first, char separator) {
  const Fields row = split(first.text, separator);
  const std::optional<Header> header = find_header(preamble, separator, row.size());
  for (const Line& title : preamble.titles) {
    const bool is_below_header = header && title.number > header->line.number && !header->is_comment;
    if (is_below_header) {
      fail(ErrorKind::file, "line {}: {} is below the header, but is not an edge, which has two integer ids",
           title.number, shown(title.text));
    }
    // Above a header, only a line that starts as an edge does could be one.
    const bool is_above_header = header && title.number <= header->line.number;
    if (!is_above_header || is_digit(title.text[0])) check_title(title, separator, filled(row).size());
  }

  RowForm form{.roles = {}, .line = header ? header->line.number : first.number, .separator = separator};
  form.roles =
      about_line(form.line, [&] { return header ? roles_named(header->names, row) : roles_unnamed(row); });
  if (header) form.header = header->line.text;
  if (header && separator == blanks && form.roles[0] == Role::target && !named_ends(header->names)) {
    fail(ErrorKind::file,
         "line {}: {} may be a title or a header; start it with #, or name both source and target", form.line,
         shown(form.header));
  }
  // Where no field can be empty or hold a space, tabs and spaces may be mixed.
  const bool has_only_numbers = !form.has(Role::ignored) && !form.has(Role::label);
  if (separator == '\t' && has_only_numbers && filled(row) == split(first.text, blanks)) {
    form.separator = blanks;
    std::erase(form.roles, Role::empty);
  }
  graph::Edges edges = read_rows(file, form);
  edges.vertices = graph::Vertices::that_occur();
  return edges;
}

graph::Edges read_no_edges(const Preamble& preamble) {
  const auto is_header = [](const Line& line) { return !header_names(line.text).empty(); };
  if (!preamble.titles.empty() && !is_header(preamble.titles.back())) {
    const Line& line = *std::ranges::find_if(preamble.titles | std::views::reverse, is_header).base();
    fail(ErrorKind::file, "line {}: {} is not an edge, which has two integer ids", line.number,
         shown(line.text));
  }
  return {joined({}), joined({}), {}, graph::Vertices::that_occur()};
}

}  // namespace streamfuse::io
