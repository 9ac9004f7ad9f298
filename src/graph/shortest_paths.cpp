// Delta-stepping (Meyer and Sanders, 2003), with a bucket that slides: each round relaxes the edges of the
// vertices within delta of the nearest. Distances only fall, to the one fixed point, whatever the order.
#include <cmath>
#include <streamfuse/streamfuse.hpp>

#include "algorithms/elements.hpp"
#include "graph/frontier.hpp"

namespace streamfuse::graph {

using namespace detail;

namespace {

constexpr std::int64_t sample_size = 1024;

/// Floats keep their type. Integers are added in the narrowest that no path can overflow.
Type distance_type(const Array& weights, std::int64_t vertices) {
  const Type type = weights.dtype().type();
  if (weights.size() == 0) return is_float(type) ? type : uint32;
  // As unsigned bits, a negative number or a NaN is above every other, so one pass finds those too.
  Code code({&weights, 1});
  const Expr weight = is_float(type) ? code.number(0) + 0 : code.number(0);
  const auto largest =
      max(code.map("shortest_paths", unsigned_like(type), {weight.bit_cast(unsigned_like(type)).id}))
          .item<Bits>();
  if (largest > (is_float(type) ? bits_as(type, inf) : highest_of(type))) {
    fail(ErrorKind::value, "shortest_paths: weights cannot be negative or NaN, but one is {}",
         format_number(type, largest));
  }
  if (is_float(type)) return type;
  const double longest = static_cast<double>(largest) * static_cast<double>(vertices);
  if (longest >= 0x1p63 && sum(astype(weights, float32)).item<double>() >= 0x1p62) {
    fail(ErrorKind::value, "shortest_paths: paths of these weights could pass 2^63; convert them to floats");
  }
  return longest < UINT32_MAX ? uint32 : uint64;
}

/// A light weight, since the frontier widens a delta but cannot take back a round that went too far, over the
/// degree that an edge typically leads to. Relaxing a hub twice costs most.
double choose_delta(const Adjacency& edges, const Array& weights) {
  constexpr double weights_in_reach = 96;
  if (weights.size() == 0) return 1;
  const auto sample = [&](const Array& x) { return x[slice(_, _, 1 + (weights.size() / sample_size))]; };
  const Array some = astype(sample(weights), float32);
  const Array positive = some[some > 0];
  const double weight = positive.size() > 0 ? nth_element(positive, positive.size() / 16).item<double>() : 1;
  return weights_in_reach * weight /
         std::max(mean(astype(take(degrees_of(edges), sample(edges.neighbours)), float32)).item<double>(),
                  1.0);
}

Array relax_all(const Placed& placed, const Array& weights, std::int64_t source,
                std::optional<double> delta) {
  const Type type = distance_type(weights, placed.size());
  // Between integers, floats only set the order of the work, so any device's will do.
  std::optional<FastMathScope> any_floats;
  if (!is_float(type)) any_floats.emplace();

  const Bits far = is_float(type) ? bits_as(type, inf) : highest_of(type);
  const Array distances = marked(placed.size(), source, 0, is_float(type) ? Array(inf) : Array(far), type);
  const auto relax = [&](const Frontier& frontier, const Step& step) {
    Irregular& kernel = step.kernel;
    const Expr through = kernel.latest(distances, step.from) + kernel.read(weights, step.edge).cast(type);
    kernel.when(through < kernel.latest(distances, step.to), [&] {
      const Expr before = kernel.fetch_min(distances, step.to, through);
      kernel.when(through < before,
                  [&] { frontier.lower(step, through.cast(float32), before.equals(before.with_bits(far))); });
    });
  };
  const auto priority = [&](Irregular& kernel, const Expr& vertex) {
    return kernel.latest(distances, vertex).cast(float32);
  };

  Frontier frontier(placed, source,
                    {relax, priority, delta ? *delta : choose_delta(placed.graph().outgoing(), weights)});
  while (frontier.push_while_small()) frontier.push();
  return is_float(type) ? distances : where(distances == far, -1, astype(distances, int64));
}

}  // namespace

Array shortest_paths(const Graph& graph, std::int64_t source, std::optional<double> delta) {
  if (delta && !(*delta > 0)) {
    fail(ErrorKind::value, "shortest_paths: delta must be above 0, but is {}", *delta);
  }
  const std::optional<Array> weights = graph.outgoing().weights;
  if (!weights) {
    const DeviceScope scope(graph.device());
    return astype(bfs(graph, source).depths, int64);
  }
  const std::int64_t position = graph.position_of(source);
  return Placed::run(graph, 2, false, [&](const Placed& placed) {
    return placed.deliver(relax_all(placed, placed.take(*weights), position, delta));
  });
}

}  // namespace streamfuse::graph
