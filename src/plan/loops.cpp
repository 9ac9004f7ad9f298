// Every choice here depends on shapes and strides alone, so floats round alike at any thread count.
#include "plan/loops.hpp"

#include <algorithm>

#include "base/settings.hpp"

namespace streamfuse::plan {
namespace {

constexpr double lanes = 16;
constexpr std::int64_t team_piece = 1 << 14;

bool touches_memory(const Term& term) {
  return term.kind == Term::Kind::load || term.kind == Term::Kind::store;
}

/// How far apart neighbouring lanes' elements are; far, if that is not known.
std::int64_t step_along(const Terms& terms, const Term& access, TermId range) {
  for (const auto& part : access.at.parts) {
    if (part.first != range && (terms[part.first].ranges & terms[range].ranges) != 0) return size_limit;
  }
  return std::abs(access.at.factor_of(range));
}

std::optional<TermId> range_across_lanes(const Terms& terms, const Loops& loops, const Term& term) {
  if ((term.ranges & loops.spread_set(terms)) != 0) return loops.spread;
  for (TermId id = 0; id < terms.size(); ++id) {
    const Group& group = terms.group(terms[id].group);
    if (terms[id].kind == Term::Kind::reduce && (group.set & term.ranges) != 0) return group.ranges.back();
  }
  return std::nullopt;
}

/// In vector instructions, roughly.
double estimate(const Terms& terms, const Loops& loops) {
  double total = 10 * terms.count(terms.group(0).set & ~loops.spread_set(terms));
  for (TermId id = 0; id < terms.size(); ++id) {
    const Term& term = terms[id];
    const auto range = range_across_lanes(terms, loops, term);
    double cost = 0;
    if (term.kind == Term::Kind::call && term.value->function) {
      cost = static_cast<double>(term.value->function->function.cost());
    }
    if (term.kind == Term::Kind::reduce && !range) {
      cost = term.value->leafwise ? 30 : 4 * terms.count(terms.group(term.group).set);
    }
    if (touches_memory(term)) {
      const std::int64_t step = range ? step_along(terms, term, *range) : 0;
      cost = step <= 4 ? std::max(1.0, static_cast<double>(step)) : term.kind == Term::Kind::store ? 32 : 24;
    }
    total += loops.runs(terms, term) * cost /
             (range ? std::min(lanes, static_cast<double>(terms[*range].extent)) : 1);
  }
  return total;
}

bool any_term(const Terms& terms, const auto& holds) {
  for (TermId id = 0; id < terms.size(); ++id) {
    if (holds(terms[id])) return true;
  }
  return false;
}

void cut_spread_range(const Terms& terms, TermId spread, Loops& loops) {
  const auto is_row_reduce = [&](const Term& term) {
    return term.kind == Term::Kind::reduce && (term.ranges & terms[spread].ranges) == 0;
  };
  if (any_term(terms, is_row_reduce)) return;

  // What is read across the grain is read in narrow strips, whose cache lines serve the next rows too.
  const auto is_across_grain = [&](const Term& term) {
    const auto is_near = [&](TermId range) { return range != spread && step_along(terms, term, range) == 1; };
    return touches_memory(term) && step_along(terms, term, spread) > 16 &&
           step_along(terms, term, spread) < size_limit &&
           std::ranges::any_of(terms.group(0).ranges, is_near);
  };
  loops.pieces_are_outermost = any_term(terms, is_across_grain);
  const bool has_inner_loops = terms.has_reduce() || terms.running_range;
  const std::int64_t length = loops.pieces_are_outermost ? 64 : has_inner_loops ? 256 : 4096;
  if (terms[spread].extent > length) loops.spread_cut = {spread, length};
}

}  // namespace

double Loops::runs(const Terms& terms, const Term& term) const {
  return terms.count(term.ranges | (terms.group(0).set & ~spread_set(terms)));
}

Loops choose_loops(const Request& request, const Terms& terms) {
  Loops best;
  // The interpreter's lanes are rows, so it would take a spread loop one step at a time.
  const bool is_plain = !terms.has_reduce() && !terms.running_range && !request.in_order;
  if (is_plain && element_count(request.shape) < settings().interpret_below) return best;
  double least = estimate(terms, best);
  for (const TermId range : terms.group(0).ranges) {
    if (range == terms.running_range || (request.in_order && range != terms.group(0).ranges.back())) continue;
    const Loops candidate{range, {}, false, {}};
    if (const double cost = estimate(terms, candidate); cost < least) {
      least = cost;
      best = candidate;
    }
  }
  if (best.spread && !request.in_order) cut_spread_range(terms, *best.spread, best);
  return best;
}

std::optional<Cut> choose_cut(const Terms& terms, const Loops& loops, const Term& reduce) {
  const Group& group = terms.group(reduce.group);
  const double length = terms.count(group.set);
  const double results = terms.count(terms.group(0).set);
  double piece = results < 256 ? team_piece : 4 * team_piece;
  if (!loops.is_shared_by_team(terms, reduce)) {
    // Walking down a matrix's columns, a lane touches a new page at each step; a few at a time stay
    // prefetched.
    const auto walks_down = [&](const Term& term) {
      return term.kind == Term::Kind::load && (term.ranges & group.set) != 0 &&
             (term.ranges & loops.spread_set(terms)) != 0 && terms.count(term.ranges) * 4 > length * results;
    };
    piece = any_term(terms, walks_down) ? 64 : std::clamp(length * results / 4096, 64.0, double{team_piece});
    if (length * results < 4 * team_piece) piece = team_piece;
  }
  if (length <= 2 * piece) return std::nullopt;

  const TermId longest =
      std::ranges::max(group.ranges, {}, [&](TermId range) { return terms[range].extent; });
  const auto steps = static_cast<std::int64_t>(piece * static_cast<double>(terms[longest].extent) / length);
  return Cut{longest, std::max<std::int64_t>(steps, 1)};
}

}  // namespace streamfuse::plan
