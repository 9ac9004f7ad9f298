// A graph's vertices, and checking what it is built from.
#include <streamfuse/streamfuse.hpp>

#include "algorithms/elements.hpp"
#include "graph/build.hpp"
#include "graph/placed.hpp"

namespace streamfuse::graph {

using namespace detail;

namespace {

constexpr std::int64_t most_vertices = 1 << 30;
/// Ids that are spread no more thinly than this are numbered through a table, and others by sorting.
constexpr std::int64_t most_ids_for_each_edge = 4;

Array checked_ids(const Array& ids, const Array& sources) {
  length_of(ids, "graph");
  const Type type = number_type(alongside(ids, sources, "graph"), "graph");
  if (ids.size() == 0) return zeros({0}, int32);
  if (!is_integer(type)) {
    fail(ErrorKind::type, "graph: ids must be integers, not {}; convert them with sf::astype", name_of(type));
  }
  return stored(astype(ids, size_of(type) < 4 || type == int32 ? int32 : int64));
}

/// In the narrowest of int32, int64, float32 and float64 that holds them.
Array checked_weights(const Array& weights, const Array& sources) {
  const Array all = alongside(weights, sources, "graph");
  const Type type = number_type(all, "graph");
  if (is_complex(type)) fail(ErrorKind::type, "graph: weights must be real, not {}", name_of(type));
  if (is_float(type)) return stored(astype(all, type == float64 ? float64 : float32));
  if (size_of(type) < 4 || type == int32 || all.size() == 0) return stored(astype(all, int32));
  if (type == uint64 && any(all > INT64_MAX).item<bool>()) {
    fail(ErrorKind::value, "graph: integer weights must be below 2^63; convert them to floats");
  }
  const Array wide = astype(all, int64);
  return stored(any((wide > INT32_MAX) | (wide < INT32_MIN)) ? wide : astype(wide, int32));
}

Type id_type(std::int64_t largest) { return largest <= INT32_MAX ? int32 : int64; }

struct Numbering {
  Array ids;
  std::optional<std::int64_t> first_id;
  Array sources;
  Array targets;
};

Numbering in_range(const Array& sources, const Array& targets, std::int64_t first, std::int64_t count) {
  if (count > most_vertices) {
    fail(ErrorKind::value,
         "graph: it may have 2^30 vertices, not {}; if most ids are unused, ask for only the vertices that "
         "occur",
         count);
  }
  const auto position = [&](const Array& ids) { return astype(astype(ids, int64) - first, int32); };
  return {astype(arange(count, int64) + first, id_type(first + count - 1)), first, position(sources),
          position(targets)};
}

Numbering that_occur(const Array& sources, const Array& targets, std::int64_t least, std::int64_t largest) {
  const Array both = concat({sources, targets});
  const std::int64_t edges = sources.size();
  Inverted found;
  if (largest - least < most_ids_for_each_edge * edges) {
    const Array occurs = stored(bincount(both - least) > 0);
    if (all(occurs)) return in_range(sources, targets, least, occurs.size());
    found = {(arange(occurs.size(), int64) + least)[occurs],
             take(cumulative_sum(occurs, 0, int32, true), both - least)};
  } else {
    found = unique_inverse(both);
  }
  Numbering numbering = in_range(found.inverse_indices[slice(_, edges)],
                                 found.inverse_indices[slice(edges, _)], 0, found.values.size());
  numbering.ids = astype(found.values, id_type(largest));
  numbering.first_id.reset();
  return numbering;
}

Numbering number(const Array& sources, const Array& targets, const Vertices& vertices) {
  const bool is_counted = vertices.kind == Vertices::Kind::counted;
  if (is_counted &&
      (std::min(vertices.count, vertices.first) < 0 || vertices.count > INT64_MAX - vertices.first)) {
    fail(ErrorKind::value, "graph: there cannot be {} vertices from the id {}", vertices.count,
         vertices.first);
  }
  if (sources.size() == 0) return in_range(sources, targets, vertices.first, is_counted ? vertices.count : 0);

  const auto least = min(minimum(sources, targets)).item<std::int64_t>();
  const auto largest = max(maximum(sources, targets)).item<std::int64_t>();
  if (least < 0 || largest == INT64_MAX) {
    fail(ErrorKind::value, "graph: ids must be from 0 to 2^63 - 2, but one is {}",
         least < 0 ? least : largest);
  }
  if (vertices.kind == Vertices::Kind::that_occur) return that_occur(sources, targets, least, largest);
  if (!is_counted) return in_range(sources, targets, 0, largest + 1);
  if (least < vertices.first || largest - vertices.first >= vertices.count) {
    fail(ErrorKind::index, "graph: an edge has the id {}, but the {} vertices count from {}",
         least < vertices.first ? least : largest, vertices.count, vertices.first);
  }
  return in_range(sources, targets, vertices.first, vertices.count);
}

/// Writing to these leaves the graph as it is.
Adjacency snapshot(const Adjacency& edges) {
  return {stored(edges.offsets), stored(edges.neighbours),
          edges.weights ? std::optional(stored(*edges.weights)) : std::nullopt};
}

}  // namespace

Graph::Graph(const Edges& edges, Direction direction) {
  const DeviceScope scope =
      beside({edges.sources, edges.targets, edges.weights.value_or(edges.sources)}, "graph");
  const Numbering numbering = number(checked_ids(edges.sources, edges.sources),
                                     checked_ids(edges.targets, edges.sources), edges.vertices);
  const auto weights =
      edges.weights ? std::optional(checked_weights(*edges.weights, edges.sources)) : std::nullopt;
  ids_ = relabelled(numbering.ids, default_device());
  first_id_ = numbering.first_id;

  outgoing_ = compress(numbering.sources, numbering.targets, weights, vertex_count(), direction);
  if (direction == Direction::directed) {
    incoming_ = compress(numbering.targets, numbering.sources, {}, vertex_count(), direction);
  }
  is_symmetric_ =
      direction == Direction::undirected || (!mismatch(incoming_.offsets, outgoing_.offsets) &&
                                             !mismatch(incoming_.neighbours, outgoing_.neighbours));
  *this = with_arrays([](const Array& x) { return relabelled(x, default_device()); });
}

Array Graph::ids() const { return stored(ids_); }
Adjacency Graph::outgoing() const { return snapshot(outgoing_); }
Adjacency Graph::incoming() const { return snapshot(incoming_); }

Graph Graph::to(Device device) const {
  return with_arrays([&](const Array& x) { return x.to(device); });
}

std::int64_t Graph::position_of(std::int64_t id) const {
  const DeviceScope scope(device());
  if (first_id_ && id >= *first_id_ && id - *first_id_ < vertex_count()) return id - *first_id_;
  if (const auto found = first_id_ ? std::nullopt : find(astype(ids_, int64) == id)) return *found;
  if (vertex_count() == 0) fail(ErrorKind::index, "graph: there is no vertex {}, nor any other", id);
  fail(ErrorKind::index, "graph: there is no vertex {}; its {} ids run from {} to {}", id, vertex_count(),
       ids_[0].item<std::int64_t>(), ids_[-1].item<std::int64_t>());
}

Array Graph::ids_at(const Array& positions) const {
  const DeviceScope scope = beside({ids_, positions}, "ids_at");
  if (!is_integer(number_type(positions, "ids_at"))) {
    fail(ErrorKind::type, "ids_at: positions must be integers, not {}", positions.dtype().name());
  }
  const Array wide = astype(positions, int64);
  if (const auto bad = find((wide < -1) | (wide >= vertex_count()))) {
    fail(ErrorKind::index, "ids_at: the position {} is out of range for {} vertices",
         flat(wide)[*bad].item<std::int64_t>(), vertex_count());
  }
  return ids_at_valid(wide);
}

Array Graph::ids_at_valid(const Array& positions) const {
  const Type type = ids_.dtype().type();
  if (first_id_ == 0) return astype(positions, type);
  return where(positions < 0, full({}, -1, type),
               first_id_ ? astype(positions, type) + *first_id_ : take(ids_, positions));
}

}  // namespace streamfuse::graph
