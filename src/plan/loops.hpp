// How the ranges of a kernel of rows are laid out as rows and loops.
#pragma once

#include "plan/terms.hpp"

namespace streamfuse::plan {

/// A range that is cut into pieces, each of which is in a row of its own.
struct Cut {
  TermId range;
  std::int64_t length;
};

/// Each of the request's ranges numbers rows, except the one that is spread. A reduce that depends
/// on that one loops within each lane; any other has its innermost range spread in turn.
struct Loops {
  std::optional<TermId> spread;
  std::optional<Cut> spread_cut;
  bool pieces_are_outermost = false;
  std::optional<Cut> reduce_cut;

  RangeSet spread_set(const Terms& terms) const { return spread ? terms[*spread].ranges : 0; }
  bool is_shared_by_team(const Terms& terms, const Term& reduce) const {
    return (reduce.ranges & spread_set(terms)) == 0 && reduce.value->leafwise;
  }
  /// How many times the kernel computes a term.
  double runs(const Terms& terms, const Term& term) const;
};

/// Leaves the reduces uncut.
Loops choose_loops(const Request& request, const Terms& terms);

/// How a reduce should be cut, if it is too long for one team or too few to keep all of them busy.
std::optional<Cut> choose_cut(const Terms& terms, const Loops& loops, const Term& reduce);

}  // namespace streamfuse::plan
