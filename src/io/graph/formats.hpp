// The formats of graph files. Each reader starts at the line that told its format, and gives arrays on the
// CPU.
#pragma once

#include "io/graph/column_names.hpp"
#include "io/graph/rows.hpp"

namespace streamfuse::io {

bool is_matrix_market_banner(std::string_view line);
graph::Edges read_matrix_market(TextFile& file, const Line& first);

bool is_dimacs_problem(std::string_view line);
graph::Edges read_dimacs(TextFile& file, const Line& problem, const std::vector<Line>& above);

/// What comes before the first edge.
struct Preamble {
  std::vector<Line> titles;  ///< Whatever is not blank or a comment, a header too.
  std::optional<Line> commented_header;
  std::optional<char> separator;  ///< From Excel's sep= line.

  void add(const Line& line);
  /// The separator, if this line is the first edge.
  std::optional<char> separator_of_edge(std::string_view line) const;

 private:
  std::optional<Ends> ends_;  ///< From the last title that names both.
};
graph::Edges read_edge_list(TextFile& file, const Preamble& preamble, const Line& first, char separator);
/// For a file in which no line is an edge.
graph::Edges read_no_edges(const Preamble& preamble);

}  // namespace streamfuse::io
