// From lines to ids and weights.
#pragma once

#include <algorithm>

#include "io/graph/column.hpp"
#include "io/text/fields.hpp"
#include "io/text/lines.hpp"

namespace streamfuse::io {

enum class Role : std::uint8_t {
  source,
  target,
  weight,
  ignored,
  label,  ///< Ignored because it is not a number, so it must never be one.
  empty,
  arc,  ///< The letter a, in a DIMACS file, where a line that starts with c is a comment.
};

/// What every row of a file looks like.
struct RowForm {
  bool has(Role role) const { return std::ranges::count(roles, role) > 0; }

  std::vector<Role> roles;
  /// The line that settled the roles.
  std::int64_t line = 0;
  char separator = blanks;
  std::int64_t least_id = 0;
  std::int64_t largest_id = INT64_MAX - 1;
  bool has_only_integers = false;
  /// It comes again where files were joined.
  std::string header{};
};

/// How weights use the comma, or the point.
struct MarkUse {
  std::optional<Line> first;
  bool is_surely_decimal = false;
};

/// What a block held, besides its numbers. Its lines count from 1.
struct BlockNotes {
  std::int64_t lines = 0;
  MarkUse comma;
  MarkUse point;
  /// What is wrong with the last of the lines.
  std::optional<std::string> fault;
};

class RowParser {
 public:
  explicit RowParser(const RowForm& form) : form_(form) {}

  /// Adds to the columns, and stops at the first broken line.
  BlockNotes parse(std::string_view block);

  Column sources;
  Column targets;
  Column weights;

 private:
  const char* add_plain_row(const char* at, const char* end);
  void add_row(std::string_view line);
  void add_field(Role role, std::string_view field, std::size_t column);
  std::int64_t id_in(std::string_view field) const;
  void add_weight(std::string_view field);

  const RowForm& form_;
  bool has_ids_ = form_.has(Role::source);
  bool has_weights_ = form_.has(Role::weight);
  BlockNotes notes_;
  Fields fields_;
};

/// Whether it has only separators.
bool is_empty_row(std::string_view line);

}  // namespace streamfuse::io
