#include <algorithm>
#include <functional>

#include "ir/real.hpp"
#include "ir/words.hpp"
#include "plan/emit_terms.hpp"
#include "plan/term_emitter.hpp"
#include "runtime/data.hpp"

namespace streamfuse::plan {

using ir::Expr;
using ir::Id;
using ir::Ids;
using ir::Op;

namespace {

/// A float sum adds up runs of this many terms, then runs of those, and so is about as accurate as a pairwise
/// one.
constexpr std::int64_t run_length = 32;

class RowEmitter final : public TermEmitter {
 public:
  RowEmitter(const Request& request, const Terms& terms, const Loops& loops, Rows& rows)
      : TermEmitter(terms, rows.kernel.body, rows.kernel.captures, rows),
        request_(request),
        loops_(loops),
        rows_(rows) {}

  void emit_all() {
    number_rows({builder_, builder_.parameter(Type::int64)});
    List<TermId> spread;
    for (const TermId id : terms_.stores) {
      if ((terms_[id].ranges & loops_.spread_set(terms_)) != 0) {
        spread.push_back(id);
      } else {
        emit_store(id);
      }
    }
    if (!spread.empty() && loops_.spread) {
      hoist(spread);
      loop(*loops_.spread, bounds(*loops_.spread), true, [&] {
        for (const TermId id : spread) emit_store(id);
      });
    }
    rows_.kernel.fast_math = is_fast_math();
  }

 private:
  struct Bounds {
    Id first;
    Id end;
    std::int64_t most_steps;  ///< A loop that is done in runs counts them all in its innermost part.
  };

  /// Takes the row's number apart, from its fastest digit up.
  void number_rows(const Expr& row) {
    struct Digit {
      TermId range;
      std::int64_t piece;  ///< 0 for the range's own index.
    };
    List<Digit> digits;
    for (const TermId range : terms_.group(0).ranges) {
      if (range != loops_.spread && range != terms_.running_range) digits.push_back({range, 0});
    }
    if (const auto& cut = loops_.reduce_cut) digits.push_back({cut->range, cut->length});
    if (const auto& cut = loops_.spread_cut) {
      digits.insert(loops_.pieces_are_outermost ? digits.begin() : digits.end(), {cut->range, cut->length});
    }

    for (Id rest = row.id; !digits.empty(); digits.pop_back()) {
      const auto [range, piece] = digits.back();
      const std::int64_t extent = divide_up(terms_[range].extent, std::max<std::int64_t>(piece, 1));
      rows_.count *= extent;
      const Expr left = Expr{builder_, rest}.cast(Type::uint64);
      const Expr base = argument(extent).cast(Type::uint64);
      const Expr quotient = digits.size() > 1 ? left / base : left.like(0);
      const Expr index = (left - (quotient * base)).cast(Type::int64);
      rest = quotient.id;
      if (piece == 0) {
        define(range, {index.id});
        open_ |= terms_[range].ranges;
        continue;
      }
      const Expr first = index * argument(piece);
      cut_bounds_[range] = {
          first.id, (first + argument(piece)).apply(Op::min, argument(terms_[range].extent)).id, piece};
      if (range == loops_.spread) continue;
      part_ = index.id;
      rows_.parts = extent;
    }
  }

  Bounds bounds(TermId range) {
    const auto cut = cut_bounds_.find(range);
    return cut != cut_bounds_.end()
               ? cut->second
               : Bounds{number(0).id, argument(terms_[range].extent).id, terms_[range].extent};
  }

  void count(const Bounds& steps, bool is_spread, const std::function<void(const Expr&)>& body) {
    const std::int64_t outside = std::exchange(steps_, steps_ * steps.most_steps);
    rows_.row_size = std::max(rows_.row_size, steps_);
    const int power_of_four =
        1 << (std::bit_width<std::uint64_t>(std::min<std::int64_t>(steps.most_steps * 3 / 2, 1024)) - 1) / 2 *
                 2;
    if (is_spread) rows_.kernel.spread = std::max(rows_.kernel.spread, power_of_four);
    in_scope([&] {
      body({builder_, builder_.add({.op = Op::begin_count,
                                    .type = Type::int64,
                                    .operands = {steps.first, steps.end, is_spread}})});
    });
    builder_.apply(Op::end_loop);
    steps_ = outside;
  }

  void loop(TermId range, const Bounds& steps, bool is_spread, const std::function<void()>& body) {
    count(steps, is_spread, [&](const Expr& index) {
      define(range, {index.id});
      open_ |= terms_[range].ranges;
      body();
      open_ &= ~terms_[range].ranges;
    });
  }

  /// Computes, before a loop opens, all that these terms need and that does not depend on it.
  void hoist(std::span<const TermId> roots) {
    std::vector<bool> seen(terms_.size());
    const std::function<void(TermId)> visit_parts = [&](TermId id) {
      const auto visit = [&](TermId part) {
        if (seen[part] || is_known(part)) return;
        seen[part] = true;
        if ((terms_[part].ranges & ~open_) == 0) {
          emit(part);
        } else {
          visit_parts(part);
        }
      };
      for (const Leaf& operand : terms_[id].operands) visit(operand.term);
      for (const auto& part : terms_[id].at.parts) visit(part.first);
    };
    for (const TermId root : roots) visit_parts(root);
  }

  void emit_store(TermId id) {
    if (!terms_.running_range) {
      write(terms_[id], emit(terms_[id].operands));
      return;
    }
    hoist(std::array{id});
    const Ids total = start_total(*request_.running);
    loop(*terms_.running_range, bounds(*terms_.running_range), false, [&] {
      add_to(total, *request_.running, emit(terms_[id].operands));
      write(terms_[id], read(total));
    });
  }

  void write(const Term& term, Ids leaves) {
    Value& value = *term.value;
    const Expr position = part_ ? emit_position(term.at) + (Expr{builder_, *part_} * argument(value.size))
                                : emit_position(term.at);
    if (leaves.size() < value.leaf_count) {
      Ids whole = load(value, position);
      std::ranges::copy(leaves, whole.begin() + term.first_leaf);
      leaves = whole;
    }
    store(value, position, leaves, request_.keeps_largest ? Op::fetch_max : Op::store);
  }

  Ids start_total(const Value& reduce) {
    Ids variables;
    for (const Type type : ir::leaf_types(reduce.dtype)) {
      variables.push_back(
          builder_.apply(Op::variable, builder_.literal_bits(type, reduce.leaves[variables.size()])));
    }
    return variables;
  }

  Ids read(Ids variables) {
    for (Id& variable : variables) variable = builder_.apply(Op::read, variable);
    return variables;
  }

  void add_to(const Ids& variables, const Value& reduce, const Ids& operand) {
    Ids both = read(variables);
    both.append(operand);
    const Ids combined = call(reduce, both);
    for (std::size_t leaf = 0; leaf < variables.size(); ++leaf) {
      builder_.apply(Op::write, variables[leaf], combined[leaf]);
    }
  }

  using Totals = std::vector<Ids>;

  /// The reduces' totals of what `inner` gives in each step of the loop that `run` writes.
  Totals accumulate(std::span<const TermId> reduces, const auto& run, const auto& inner) {
    hoist(reduces);
    Totals totals;
    for (const TermId id : reduces) totals.push_back(start_total(*terms_[id].value));
    run([&](const auto&... index) {
      const Totals next = inner(index...);
      for (std::size_t at = 0; at < reduces.size(); ++at) {
        add_to(totals[at], *terms_[reduces[at]].value, next[at]);
      }
    });
    for (Ids& total : totals) total = read(total);
    return totals;
  }

  Totals fold(std::span<const TermId> reduces, std::span<const TermId> ranges, bool by_team) {
    if (ranges.empty()) {
      Totals operands;
      for (const TermId id : reduces) operands.push_back(emit(terms_[id].operands));
      return operands;
    }
    const auto rounds = [&](TermId id) {
      return terms_[id].value->leafwise == Op::add && !is_integer(terms_[id].value->dtype.type());
    };
    const Bounds all = bounds(ranges.front());
    std::int64_t run = 1;
    while (all.most_steps > 2 * run * run_length && std::ranges::any_of(reduces, rounds)) run *= run_length;
    return fold_in_runs(reduces, ranges, by_team, all, run);
  }

  /// Over part of the first range, in runs of so many steps for each lane.
  Totals fold_in_runs(std::span<const TermId> reduces, std::span<const TermId> ranges, bool by_team,
                      const Bounds& part, std::int64_t run) {
    const bool is_spread = by_team && ranges.size() == 1;
    if (run == 1) {
      return accumulate(
          reduces, [&](const auto& step) { loop(ranges.front(), part, is_spread, step); },
          [&] { return fold(reduces, ranges.subspan(1), by_team); });
    }
    const Expr first{builder_, part.first};
    const Expr end{builder_, part.end};
    const Expr length =
        (is_spread ? Expr{builder_, builder_.add({.op = Op::team_size, .type = Type::int64})} : number(1)) *
        run;
    const Bounds runs{number(0).id, ((end - first + length - 1) / length).id, 1};
    return accumulate(
        reduces, [&](const auto& step) { count(runs, false, step); },
        [&](const Expr& index) {
          const Expr start = first + (index * length);
          return fold_in_runs(reduces, ranges, by_team,
                              {start.id, (start + length).apply(Op::min, end).id, part.most_steps},
                              run / run_length);
        });
  }

  /// Teams combine floats only by adding or multiplying, and bools not at all.
  Id across(const Expr& own, Op op) {
    const auto combined = [&](const Expr& value) {
      return Expr{builder_, builder_.add({.op = Op::across,
                                          .type = value.type(),
                                          .operands = {value.id, 0, static_cast<Id>(op)}})};
    };
    if (own.type() == Type::boolean) return combined(own.cast(Type::int32)).cast(Type::boolean).id;
    if (!is_float(own.type()) || op == Op::add || op == Op::multiply) return combined(own).id;
    return ir::from_ordered(combined(ir::to_ordered(own, op == Op::min)), own.type()).id;
  }

  /// Reduces over the same ranges share a loop, unless one needs another.
  void emit_reduce(TermId id) override {
    const Term& term = terms_[id];
    const bool by_team = loops_.is_shared_by_team(terms_, term);
    List<TermId> siblings;
    for (TermId other = 0; other < terms_.size(); ++other) {
      const Term& each = terms_[other];
      if (each.kind == term.kind && each.group == term.group && each.ranges == term.ranges &&
          each.phase == term.phase && loops_.is_shared_by_team(terms_, each) == by_team) {
        siblings.push_back(other);
      }
    }
    Totals totals = fold(siblings, terms_.group(term.group).ranges, by_team);
    for (std::size_t at = 0; at < siblings.size(); ++at) {
      if (const auto op = terms_[siblings[at]].value->leafwise; op && by_team) {
        for (Id& leaf : totals[at]) leaf = across({builder_, leaf}, *op);
      }
      define(siblings[at], totals[at]);
    }
  }

  const Request& request_;
  const Loops& loops_;
  Rows& rows_;
  RangeSet open_ = 0;
  std::int64_t steps_ = 1;
  std::map<TermId, Bounds> cut_bounds_;
  std::optional<Id> part_;
};

}  // namespace

Rows emit_rows(const Request& request, const Terms& terms, const Loops& loops) {
  Rows rows;
  rows.kernel.source = ir::Source::rows;
  rows.kernel.in_order = request.in_order;
  RowEmitter(request, terms, loops, rows).emit_all();
  for (const TermId id : terms.stores) {
    Value* value = terms[id].value;
    if (!terms.is_stored(*value) && std::ranges::count(rows.results, value) == 0) {
      rows.results.push_back(value);
    }
  }
  return rows;
}

}  // namespace streamfuse::plan
