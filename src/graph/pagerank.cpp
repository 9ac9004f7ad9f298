// PageRank by the power method, pulling along the edges that come to each vertex. A symmetric graph's
// eigenvalues are real, so where plain steps gain little, Chebyshev's weights are used (Golub and Varga,
// 1961).
#include <cmath>
#include <streamfuse/streamfuse.hpp>

#include "algorithms/elements.hpp"
#include "graph/multiply.hpp"

namespace streamfuse::graph {

using detail::stored;

namespace {

void check(const RankOptions& options) {
  if (std::isnan(options.damping) || options.damping < 0 || options.damping >= 1) {
    fail(ErrorKind::value, "pagerank: the damping must be from 0 up to but not including 1, but is {}",
         options.damping);
  }
  if (!(options.tolerance >= 0) || options.most_steps < 0) {
    fail(ErrorKind::value,
         "pagerank: neither the tolerance nor the steps can be negative, but they are {} and {}",
         options.tolerance, options.most_steps);
  }
  if (options.type != float32 && options.type != float64) {
    fail(ErrorKind::type, "pagerank: its type is float32 or float64, not {}", name_of(options.type));
  }
}

/// How much of the plain step to take, from the ranks before last. 1 is the plain step itself.
class Acceleration {
 public:
  Acceleration(double damping, bool is_allowed) : damping_(damping), is_allowed_(is_allowed) {}

  double weight_after(double change) {
    const double square = damping_ * damping_;
    const double promised_rate = damping_ / (1 + std::sqrt(1 - square));
    const double rate = change / std::exchange(last_change_, change);
    if (weight_ > 1) {
      // It amplifies rounding errors too, so the last of those are left to plain steps.
      is_allowed_ = is_allowed_ && rate < 1;
      weight_ = is_allowed_ ? 4 / (4 - (square * weight_)) : 1;
    } else if (is_allowed_ && rate > promised_rate) {
      weight_ = 2 / (2 - square);
    }
    return weight_;
  }

 private:
  double damping_;
  bool is_allowed_;
  double weight_ = 1;
  double last_change_ = INFINITY;
};

Array iterate(const Placed& placed, const RankOptions& options) {
  const auto size = static_cast<double>(placed.size());
  const Adjacency incoming = placed.graph().incoming();
  const Array degrees = stored(astype(degrees_of(placed.graph().outgoing()), options.type));
  const bool has_dangling = min(degrees).item<double>() == 0;
  Acceleration acceleration(options.damping, options.tolerance > 0 && placed.graph().is_symmetric());

  Array ranks = filled(placed.size(), 1 / size, options.type);
  Array before = ranks;
  double change = INFINITY;
  double weight = 1;
  for (std::int64_t step = 0; step < options.most_steps; ++step) {
    const double dangling = has_dangling ? sum(where(degrees == 0, ranks, 0)).item<double>() : 0;
    const Array received = sum_neighbours(placed, incoming, stored(ranks / maximum(degrees, 1)));
    Array next = (received * options.damping) + ((1 - options.damping + (options.damping * dangling)) / size);
    const double last_change = change;
    if (options.tolerance > 0) change = sum(abs(next - ranks)).item<double>();
    if (change < options.tolerance) return next;
    // Only rounding keeps a plain step from lessening the change. The ranks then swing about their limit.
    if (options.tolerance > 0 && step > 0 && weight == 1 && change >= last_change) return (ranks + next) / 2;
    weight = acceleration.weight_after(change);
    before = std::exchange(ranks, stored(weight > 1 ? before + ((next - before) * weight) : next));
  }
  if (options.tolerance == 0) return ranks;
  fail(ErrorKind::value,
       "pagerank: after {} steps the ranks still change by {:.3g}, and the tolerance is {:.3g}; allow more "
       "steps, raise the tolerance, or use float64",
       options.most_steps, change, options.tolerance);
}

}  // namespace

Array pagerank(const Graph& graph, const RankOptions& options) {
  check(options);
  if (graph.vertex_count() == 0) return zeros_like(graph.ids(), options.type);
  const auto steps = static_cast<double>(
      options.tolerance > 0 ? std::min<std::int64_t>(options.most_steps, 15) : options.most_steps);
  return Placed::run(graph, steps / 2, true,
                     [&](const Placed& placed) { return placed.deliver(iterate(placed, options)); });
}

}  // namespace streamfuse::graph
