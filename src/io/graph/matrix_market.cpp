// Matrix Market files. The entry in row i and column j is an edge from i to j.
#include <fmt/ranges.h>

#include <streamfuse/streamfuse.hpp>

#include "io/graph/claims.hpp"
#include "io/graph/formats.hpp"

namespace streamfuse::io {
namespace {

enum class Symmetry : std::uint8_t { general, symmetric, skew };

struct Banner {
  bool is_dense;
  bool is_pattern;
  bool has_only_integers;
  Symmetry symmetry;
};

std::string one_of(std::string_view word, std::initializer_list<std::string_view> choices) {
  std::string simple = simplified(word);
  if (std::ranges::none_of(choices, [&](std::string_view choice) { return simplified(choice) == simple; })) {
    fail(ErrorKind::file, "the banner has {} where it needs one of {}", shown(word),
         fmt::join(choices, ", "));
  }
  return simple;
}

Banner banner_in(std::string_view line) {
  const Fields words = split(line.substr(line.find_first_not_of("% \t")), blanks);
  if (words.size() != 5) {
    fail(ErrorKind::file, "the banner is not of the form '%%MatrixMarket matrix FORMAT FIELD SYMMETRY'");
  }
  if (one_of(words[1], {"matrix", "vector"}) == "vector") {
    fail(ErrorKind::file, "a vector is not a graph, which needs a square matrix");
  }
  const bool is_dense = one_of(words[2], {"coordinate", "array"}) == "array";
  const std::string field =
      one_of(words[3], {"real", "double", "integer", "unsigned-integer", "pattern", "complex"});
  if (field == "complex") fail(ErrorKind::file, "a complex matrix is not a graph, whose weights are real");
  if (is_dense && field == "pattern") fail(ErrorKind::file, "an array cannot be a pattern");
  const std::string symmetry = one_of(words[4], {"general", "symmetric", "skew-symmetric", "hermitian"});
  return {is_dense, field == "pattern", field.ends_with("integer"),
          symmetry == "general"         ? Symmetry::general
          : symmetry == "skewsymmetric" ? Symmetry::skew
                                        : Symmetry::symmetric};
}

Claim claim_in(const Line& line, const Banner& banner) {
  const Fields fields = split(line.text, blanks);
  if (fields.size() != (banner.is_dense ? 2 : 3)) {
    fail(ErrorKind::file, "{} is not of the form 'ROWS COLUMNS{}'", shown(line.text),
         banner.is_dense ? "" : " ENTRIES");
  }
  const std::int64_t size = count_in(fields[0]);
  if (size != count_in(fields[1])) {
    fail(ErrorKind::file, "a {} by {} matrix is not a graph, which needs a square one", size, fields[1]);
  }
  if (!banner.is_dense) return {line.number, size, count_in(fields[2])};
  if (size > INT32_MAX) fail(ErrorKind::file, "no file holds a dense matrix of {} rows", size);
  if (banner.symmetry == Symmetry::general) return {line.number, size, size * size};
  return {line.number, size, size * (banner.symmetry == Symmetry::skew ? size - 1 : size + 1) / 2};
}

Claim read_claim(TextFile& file, const Banner& banner) {
  while (const std::optional<Line> line = file.peek()) {
    file.skip();
    if (!split(line->text, blanks).empty()) {
      return about_line(line->number, [&] { return claim_in(*line, banner); });
    }
  }
  fail(ErrorKind::file, "line {}: the matrix's size is missing from the file's first MiB",
       file.lines_skipped());
}

/// The values go down each column, and with a symmetry they start at the diagonal or below it.
graph::Edges nonzero_entries(const Array& values, const graph::Vertices& vertices, Symmetry symmetry) {
  const std::int64_t size = vertices.count;
  const std::int64_t diagonal = symmetry == Symmetry::general ? -size : symmetry == Symmetry::skew ? 1 : 0;
  const std::vector<Array> places = nonzero(triu(ones({size, size}, int8), diagonal));
  const Array is_edge = values != 0;
  return {astype(places[1] + 1, int32)[is_edge], astype(places[0] + 1, int32)[is_edge], values[is_edge],
          vertices};
}

/// As in SciPy, the mirror images follow all the entries, and those on the diagonal have none.
graph::Edges mirrored(const graph::Edges& edges, Symmetry symmetry) {
  const Array is_off_diagonal = edges.sources != edges.targets;
  const auto both = [&](const Array& given, const Array& image) {
    return concat({given, image[is_off_diagonal]});
  };
  std::optional<Array> weights;
  if (symmetry == Symmetry::skew) {
    const Array given = edges.weights.value_or(ones(edges.sources.shape(), int64));
    // The negative of an int32 may not be one.
    const Array wide = given.dtype().type() == int32 ? astype(given, int64) : given;
    weights = both(wide, -wide);
  } else if (edges.weights) {
    weights = both(*edges.weights, *edges.weights);
  }
  return {both(edges.sources, edges.targets), both(edges.targets, edges.sources), weights, edges.vertices};
}

}  // namespace

bool is_matrix_market_banner(std::string_view line) {
  // Even a damaged one must not pass for a comment, or the matrix's size would pass for an edge.
  if (line.find("%%MatrixMarket") != std::string_view::npos) return !line.starts_with('#');
  const std::string simple = simplified(line);
  return trimmed(line).starts_with('%') &&
         (simple.starts_with("matrixmarketmatrix") || simple.starts_with("matrixmarketvector"));
}

graph::Edges read_matrix_market(TextFile& file, const Line& first) {
  const Banner banner = about_line(first.number, [&] { return banner_in(first.text); });
  const Claim claim = read_claim(file, banner);
  RowForm form{.roles = {}, .line = first.number, .has_only_integers = banner.has_only_integers};
  if (!banner.is_dense) form.roles = {Role::source, Role::target};
  if (!banner.is_pattern) form.roles.push_back(Role::weight);

  graph::Edges edges = read_claimed(file, form, claim);
  const DeviceScope scope(edges.sources.device());
  if (banner.is_dense && edges.weights) {
    edges = nonzero_entries(*edges.weights, edges.vertices, banner.symmetry);
  }
  return banner.symmetry == Symmetry::general ? edges : mirrored(edges, banner.symmetry);
}

}  // namespace streamfuse::io
