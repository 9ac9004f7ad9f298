// From lines to ids and weights.
#pragma once

#include "io/graph/column.hpp"
#include "io/graph/row_form.hpp"
#include "io/text/lines.hpp"

namespace streamfuse::io {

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

  EdgeColumns columns;

 private:
  void add_row(std::string_view line);
  void add_field(Role role, std::string_view field, std::size_t column);
  bool has_points_in_both_ids() const;
  std::int64_t id_in(std::string_view field) const;
  void add_weight(std::string_view field);

  const RowForm& form_;
  BlockNotes notes_;
  Fields fields_;
};

/// Whether it has only separators.
bool is_empty_row(std::string_view line);

}  // namespace streamfuse::io
