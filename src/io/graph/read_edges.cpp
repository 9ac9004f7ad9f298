// sf::graph::read_edges: which format a file has.
#include "algorithms/elements.hpp"
#include "io/graph/formats.hpp"
#include "io/opening.hpp"

namespace streamfuse::graph {
namespace {

Edges read_any_format(io::TextFile& file) {
  io::Preamble preamble;
  for (; const std::optional<io::Line> line = file.peek(); file.skip()) {
    if (io::is_matrix_market_banner(line->text)) return io::read_matrix_market(file, *line);
    if (io::is_dimacs_problem(line->text)) return io::read_dimacs(file, *line, preamble.titles);
    if (const auto separator = preamble.separator_of_edge(line->text)) {
      return io::read_edge_list(file, preamble, *line, *separator);
    }
    preamble.add(*line);
  }
  // A line that is no edge makes a better message than the limit does.
  Edges none = io::read_no_edges(preamble);
  if (file.is_head_too_long()) {
    fail(ErrorKind::file, "line {}: there is no edge in the file's first MiB", file.lines_skipped());
  }
  return none;
}

}  // namespace

Edges read_edges(const std::string& path) {
  const Edges edges = io::about_file("read", path, [&] {
    io::TextFile file(path);
    return read_any_format(file);
  });
  const auto placed = [](const Array& x) { return detail::relabelled(x, default_device()); };
  return {placed(edges.sources), placed(edges.targets),
          edges.weights ? std::optional(placed(*edges.weights)) : std::nullopt, edges.vertices};
}

}  // namespace streamfuse::graph
