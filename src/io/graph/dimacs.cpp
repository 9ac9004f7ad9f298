// The shortest-path format of the 9th DIMACS Challenge.
#include "io/graph/claims.hpp"
#include "io/graph/formats.hpp"

namespace streamfuse::io {

bool is_dimacs_problem(std::string_view line) {
  const Fields fields = split(line, blanks);
  return fields.size() >= 2 && fields[0] == "p" &&
         (fields[1] == "sp" || (fields.size() == 4 && is_number(fields[3])));
}

graph::Edges read_dimacs(TextFile& file, const Line& problem, const std::vector<Line>& above) {
  for (const Line& line : above) {
    if (trimmed(line.text).starts_with('c')) continue;
    fail(ErrorKind::file,
         "line {}: {} is above the problem line, where only comments may be, which start with c", line.number,
         shown(line.text));
  }
  const Claim claim = about_line(problem.number, [&] {
    const Fields fields = split(problem.text, blanks);
    if (fields.size() != 4 || fields[1] != "sp") {
      fail(ErrorKind::file, "{} is not of the form 'p sp VERTICES ARCS'", shown(problem.text));
    }
    return Claim{problem.number, count_in(fields[2]), count_in(fields[3])};
  });
  file.skip();
  return read_claimed(file, {{Role::arc, Role::source, Role::target, Role::weight}, problem.number}, claim);
}

}  // namespace streamfuse::io
