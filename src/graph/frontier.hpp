// A set of vertices that is replaced round by round, by pushing along its edges or pulling towards it.
#pragma once

#include <functional>
#include <memory>

#include "graph/placed.hpp"

namespace streamfuse::graph {

using detail::Irregular;
using ir::Expr;

/// An edge that a round follows.
struct Step {
  Irregular& kernel;
  Expr from;
  Expr to;
  Expr edge;
  Expr round;  ///< From 0.
  Expr reach;  ///< The highest priority that is pushed from in this round.
};

class Frontier {
 public:
  using Follow = std::function<void(const Frontier&, const Step&)>;

  struct Rules {
    Follow push;
    /// With this, a round pushes only from the vertices within `width` of the least priority, and the rest
    /// wait. Priorities are float32, are not negative, and only fall.
    std::function<Expr(Irregular&, const Expr& vertex)> priority{};
    double width = 0;
  };

  Frontier(const Placed& placed, std::int64_t source, Rules rules);

  /// For a step to put its end into the next frontier, once for each vertex.
  void add(const Step& step) const { step.kernel.append(queue_, step.to); }
  /// The same with priorities, each time that its end's has fallen. `is_first` says whether it had none
  /// before.
  void lower(const Step& step, const Expr& priority, const Expr& is_first) const;

  std::int64_t size() const { return tail_ - head_; }

  /// Pushes for as long as the frontier is small, all in one launch. Returns about how many edges it has
  /// then, or nothing once it is empty.
  std::optional<std::int64_t> push_while_small();
  /// One round, after that.
  void push();

  /// One round, in which each vertex of the mask takes the first edge that comes to it from outside the mask.
  void pull(const Adjacency& incoming, const Array& mask, const Follow& take);

 private:
  /// What a look at the frontier finds, or at a sample of a large one. A vertex is due if the next round is
  /// likely to reach it.
  struct Survey {
    Expr edges;  ///< Of those that are due.
    Expr most_edges;
    Expr least;  ///< A priority's bits.
    Expr waiting;
  };
  /// Priorities up to `last_reach` have had their turn.
  struct Bounds {
    Expr last_reach;
    Expr reach;
  };
  /// The queue's first words.
  enum Word : std::uint8_t {
    head_word = 2,
    round_word,
    edges_word,
    least_word,
    waiting_word,
    reach_word,
    width_word
  };
  using Header = std::array<std::uint32_t, ir::Queue::items>;

  Expr item(Irregular& kernel, const Expr& position) const;
  void prefetch_edges(Irregular& kernel, const Expr& first) const;
  Survey survey(Irregular& kernel, const Expr& first, const Expr& end, const Bounds& likely,
                bool prefetches) const;
  void visit(Irregular& kernel, const Expr& entry, const Expr& round, const Bounds& bounds,
             bool by_team) const;
  void write_small_rounds(Irregular& kernel) const;
  void write_survey(Irregular& kernel) const;
  void write_push(Irregular& kernel) const;

  /// It is written on first use.
  Irregular& kernel_in(std::unique_ptr<Irregular>& slot, Irregular::Team team,
                       void (Frontier::*write)(Irregular&) const) const;
  Header read_header();
  void read_tail(const Header& header);
  void end_round();

  const Placed& placed_;
  Adjacency edges_;
  Rules rules_;
  std::int64_t mask_;
  std::int64_t most_small_work_;
  Array queue_;
  Array stamps_;  ///< With priorities: the last round that each vertex was added for.

  // The kernels' arguments. Those that are floats have their bits.
  std::int64_t head_ = 0;
  std::int64_t tail_ = 1;
  std::int64_t round_ = 0;
  std::int64_t last_reach_ = 0;
  std::int64_t reach_ = 0;
  std::int64_t least_width_;
  std::int64_t width_;

  Header surveyed_{};
  std::unique_ptr<Irregular> small_rounds_;
  std::unique_ptr<Irregular> surveyor_;
  std::unique_ptr<Irregular> pusher_;
};

}  // namespace streamfuse::graph
