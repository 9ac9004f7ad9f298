// Giving a whole graph algorithm one device.
#pragma once

#include <streamfuse/graph.hpp>

#include "array/irregular.hpp"
#include "place/placement.hpp"

namespace streamfuse::graph {

/// A graph on the one device that will run an algorithm, which is also the default while this lives.
class Placed {
 public:
  /// `body(placed)`, which takes about as long as following every edge `passes` times.
  template <class Body>
  static auto run(const Graph& graph, double passes, bool uses_incoming, const Body& body) {
    const Operands operands = operands_of(graph, uses_incoming);
    const Work work = work_of(graph, passes);
    const place::Task task{.named = graph.device(),
                           .operands = operands.accesses,
                           .result_bytes = byte_count(graph.vertex_count(), 8),
                           .routine = &work};
    return place::run(task, [&](place::Attempt& attempt) {
      attempt.count_routine(0);
      return body(Placed(graph, attempt));
    });
  }

  const Graph& graph() const { return here_; }
  Device device() const { return device_; }
  std::int64_t size() const { return here_.vertex_count(); }

  Array ids_at(const Array& positions) const { return here_.ids_at_valid(positions); }

  /// An operand, as an array of this device. Nothing is copied yet.
  Array take(const Array& x) const;
  /// A result, as an array of the graph's own device.
  Array deliver(const Array& result) const;

 private:
  struct Operands {
    std::vector<Shared<runtime::Data>> data;
    std::vector<place::Access> accesses;
  };

  Placed(const Graph& graph, const place::Attempt& attempt);
  static Operands operands_of(const Graph& graph, bool uses_incoming);
  static Work work_of(const Graph& graph, double passes);

  const place::Attempt& attempt_;
  Device named_;
  Device device_;
  DeviceScope scope_;
  WorkLog steps_;  ///< The log around it has the whole already.
  Graph here_;
};

template <class Change>
Graph Graph::with_arrays(const Change& change) const {
  Graph changed = *this;
  for (Array* array : {&changed.ids_, &changed.outgoing_.offsets, &changed.outgoing_.neighbours}) {
    *array = change(*array);
  }
  if (outgoing_.weights) changed.outgoing_.weights = change(*outgoing_.weights);
  changed.incoming_ = is_symmetric_ ? Adjacency{changed.outgoing_.offsets, changed.outgoing_.neighbours}
                                    : Adjacency{change(incoming_.offsets), change(incoming_.neighbours)};
  return changed;
}

/// A stored array of its own, for a kernel to write.
Array filled(std::int64_t size, const Array& value, Type type);

/// The same, with another value at one position.
Array marked(std::int64_t size, std::int64_t position, const Array& mark, const Array& others, Type type);

/// Where a vertex's edges are.
struct Span {
  Span(detail::Irregular& kernel, const Adjacency& edges, const ir::Expr& vertex)
      : first(kernel.read(edges.offsets, vertex).cast(int64)),
        end(kernel.read(edges.offsets, vertex.cast(int64) + 1).cast(int64)) {}

  ir::Expr size() const { return end - first; }

  ir::Expr first;
  ir::Expr end;
};

/// Each vertex's number of edges. It is pending.
Array degrees_of(const Adjacency& edges);
/// How many of each vertex's edges to take with no loop. On a road network, guessing where such short loops
/// end costs more than their work.
int unrolled_edges(const Adjacency& edges);
/// About as many threads as a vertex has edges.
detail::Irregular::Team team_for(const Adjacency& edges);
/// What a kernel that follows each vertex's edges does for each, roughly.
std::int64_t steps_for(const Adjacency& edges);

}  // namespace streamfuse::graph
