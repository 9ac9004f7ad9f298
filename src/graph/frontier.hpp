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
  /// Puts a vertex into the next round's frontier.
  std::function<void(const Expr& vertex)> add;
};

class Frontier {
 public:
  struct Rules {
    std::function<void(const Step&)> push;
    /// With this, a round pushes only from the vertices within `width` of the least priority, and the rest
    /// wait. `add` may then be called again for one vertex. Priorities are float32, and not negative.
    std::function<Expr(Irregular&, const Expr& vertex)> priority{};
    double width = 0;
  };

  Frontier(const Placed& placed, std::int64_t source, Rules rules);

  std::int64_t size() const { return static_cast<std::uint32_t>(tail_ - head_); }

  /// Pushes for as long as the frontier is small, all in one launch. Returns the edges that it has then, or
  /// nothing once it is empty.
  std::optional<std::int64_t> push_while_small();
  /// One round, after that.
  void push();

  struct Pull {
    std::function<Expr(Irregular&, const Expr& vertex)> is_open;
    /// Whether an open vertex takes this edge. It looks at them in ascending order, and stops at the first.
    std::function<Expr(const Step&)> accepts;
    std::function<void(const Step&)> take;
  };
  /// One round, in which every open vertex looks at the edges that come to it.
  void pull(const Adjacency& incoming, const Pull& rules);

 private:
  /// What a look at the whole frontier finds.
  struct Survey {
    Expr edges;
    Expr most_edges;
    Expr least;    ///< A priority's bits.
    Expr waiting;  ///< How many were beyond the last round's reach.
  };
  /// The queue's first words.
  enum Word : std::uint8_t { head_word = 2, round_word, edges_word, least_word, waiting_word };
  using Header = std::array<std::uint32_t, ir::Queue::items>;

  Expr item(Irregular& kernel, const Expr& position) const;
  Expr is_near(Irregular& kernel, const Expr& priority, const Expr& least) const;
  Survey survey(Irregular& kernel, const Expr& first, const Expr& end, const Expr& last_least) const;
  Step step(Irregular& kernel, const Expr& from, const Expr& to, const Expr& edge, const Expr& round) const;
  void add(Irregular& kernel, const Expr& vertex, const Expr& round) const;
  void visit(Irregular& kernel, const Expr& vertex, const Expr& round, const Expr& least, bool by_team) const;
  void write_small_rounds(Irregular& kernel) const;
  void write_survey(Irregular& kernel) const;

  /// It is written on first use.
  Irregular& kernel_in(std::unique_ptr<Irregular>& slot, Irregular::Team team,
                       const std::function<void(Irregular&)>& write) const;
  Header read_header();
  void end_round();
  void note_survey(const Header& header);

  const Placed& placed_;
  Adjacency edges_;
  Rules rules_;
  std::int64_t mask_;
  std::int64_t most_small_work_;
  Array queue_;
  Array stamps_;  ///< With priorities: the last round that each vertex was added for.

  // The kernels' arguments.
  std::int64_t head_ = 0;
  std::int64_t tail_ = 1;
  std::int64_t round_ = 0;
  std::int64_t least_ = 0;
  std::int64_t width_bits_ = 0;

  std::int64_t frontier_edges_ = 0;
  std::int64_t waited_ = 0;
  std::unique_ptr<Irregular> small_rounds_;
  std::unique_ptr<Irregular> surveyor_;
  std::unique_ptr<Irregular> pusher_;
  std::unique_ptr<Irregular> puller_;
};

}  // namespace streamfuse::graph
