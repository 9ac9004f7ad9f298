#include "io/graph/claims.hpp"

#include "base/numbers.hpp"

namespace streamfuse::io {
namespace {

/// Results have an element for each vertex, so a short file could otherwise ask for any amount of memory.
constexpr std::int64_t free_vertices = 1 << 22;
constexpr std::int64_t vertices_for_each_entry = 32;

}  // namespace

std::int64_t count_in(std::string_view field) {
  const std::optional<Integer> count = integer_in(field);
  if (!count || count->value < 0) {
    fail(ErrorKind::file, "the count {} is not an integer from 0 to 2^63 - 1", shown(field));
  }
  return count->value;
}

graph::Edges read_claimed(TextFile& file, RowForm form, const Claim& claim) {
  if (claim.vertices > free_vertices &&
      divide_up(claim.vertices - free_vertices, vertices_for_each_entry) > claim.entries) {
    fail(ErrorKind::file,
         "line {}: it claims {} vertices for {} entries, but the limit is 2^22 and {} more for each entry; "
         "save the edges as an edge list, whose ids may be far apart",
         claim.line, claim.vertices, claim.entries, vertices_for_each_entry);
  }
  form.least_id = 1;
  form.largest_id = claim.vertices;
  graph::Edges edges = read_rows(file, form);
  const std::int64_t entries = edges.weights.value_or(edges.sources).size();
  if (entries != claim.entries) {
    fail(ErrorKind::file, "line {}: it promises {} entries, but the file has {}{}", claim.line, claim.entries,
         entries, entries < claim.entries ? ", so it may be truncated" : "");
  }
  edges.vertices = graph::Vertices::counted(claim.vertices, 1);
  return edges;
}

}  // namespace streamfuse::io
