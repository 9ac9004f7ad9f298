// What a kernel computes in passing, and what is stored before it.
#include <algorithm>

#include "base/settings.hpp"
#include "plan/emit_terms.hpp"
#include "runtime/data.hpp"

namespace streamfuse::plan {
namespace {

/// Operations that cost about as much as storing a value and reading it back.
constexpr std::int64_t cost_of_storing = 16;
/// And as much as another launch.
constexpr double cost_of_launching = 50'000;
constexpr std::int64_t shortest_row = 16;

/// Whether its bits may depend on how it is computed: by the interpreter or not, or in which order.
bool may_round_differently(const Value& value) {
  if (value.kind == Value::Kind::reduce) {
    const bool is_inexact = is_float(real_type(value.dtype.type())) && value.leafwise != ir::Op::min &&
                            value.leafwise != ir::Op::max;
    return is_inexact && element_count(value.folded()) > most_unrolled;
  }
  return value.function &&
         std::ranges::any_of(value.function->function.code,
                             [](const ir::Instruction& each) { return ir::is_math_function(each.op); });
}

Terms build_terms(const Request& request) {
  Terms terms(request, false);
  const bool may_unroll = request.form == Form::best && request.running == nullptr && !request.in_order;
  if (terms.has_reduce() && may_unroll) return {request, true};
  return terms;
}

class Planner {
 public:
  explicit Planner(const Request& request) : request_(request), terms_(build_terms(request)) {}

  Step plan() {
    if (terms_.prerequisite) return *terms_.prerequisite;

    is_flat_ = request_.form == Form::flat || is_fast_when_flat();
    if (!is_flat_ && request_.form == Form::flat_if_fast) return {};
    if (!is_flat_) loops_ = choose_loops(request_, terms_);
    find_visible();
    for (TermId id = terms_.size(); id-- > 0;) {
      const Term& term = terms_[id];
      const bool computes = term.kind == Term::Kind::call || term.kind == Term::Kind::reduce;
      if (const auto reason = computes ? reason_to_store(id) : ""; !reason.empty()) {
        return Prerequisite{term.value, reason};
      }
    }
    for (const TermId id : also_stored_) terms_.store_as_computed(id);
    if (is_flat_) return described(emit_flat(request_, terms_));
    return described(emit_rows(request_, terms_, loops_));
  }

 private:
  bool is_fast_when_flat() const {
    if (terms_.has_reduce() || request_.running != nullptr) return false;
    if (request_.form == Form::best &&
        (request_.assignments.size() > 1 || !request_.assignments.front().evaluates())) {
      return false;
    }
    const auto& ranges = terms_.group(0).ranges;
    return ranges.size() <= 1 || terms_[ranges.back()].extent < shortest_row ||
           element_count(request_.shape) < settings().interpret_below;
  }

  bool is_result(const Value* value) const {
    return value == request_.consumer ||
           std::ranges::any_of(request_.assignments, [&](const Assignment& each) {
             return each.evaluates() && each.from.value == value;
           });
  }

  /// Those values that something could still ask for after this kernel.
  void find_visible() {
    const auto& fused = terms_.fused;
    for (auto value = fused.rbegin(); value != fused.rend(); ++value) {
      const auto stays = [&](const Value::Operand& edge) {
        return !is_result(edge.reader) &&
               (visible_.contains(edge.reader) || std::ranges::count(fused, edge.reader) == 0);
      };
      if (!is_result(*value) && ((*value)->is_held() || std::ranges::any_of((*value)->readers, stays))) {
        visible_.insert(*value);
      }
    }
  }

  bool any_term(const auto& holds) const {
    for (TermId id = 0; id < terms_.size(); ++id) {
      if (holds(terms_[id])) return true;
    }
    return false;
  }

  /// Whether the term is each of its value's elements exactly once.
  bool covers_its_value(const Term& term) const {
    auto parts = term.at.parts;
    std::ranges::sort(parts, {}, &Affine::Part::second);
    std::int64_t stride = 1;
    for (const auto& [part, factor] : parts) {
      if (terms_[part].kind != Term::Kind::range || factor != stride) return false;
      stride *= terms_[part].extent;
    }
    return stride == term.value->size && loops_.runs(terms_, term) == static_cast<double>(stride);
  }

  std::string_view reason_to_store_reduce(TermId id) {
    const Term& term = terms_[id];
    const Value& value = *term.value;
    if (is_flat_) return "a stream takes it";
    const auto cut = choose_cut(terms_, loops_, term);
    if (is_result(&value)) {
      const auto is_its_sibling = [&](TermId store) {
        const Term& stored = terms_[terms_[store].operands.front().term];
        return stored.kind == Term::Kind::reduce && stored.group == term.group && stored.phase == term.phase;
      };
      if (cut && !std::ranges::all_of(terms_.stores, is_its_sibling)) return "it is summed in parts";
      if (cut) loops_.reduce_cut = cut;
      return "";
    }
    if (cut) return "it is too long for one team, and is summed in parts";
    if (loops_.runs(terms_, term) > 1.5 * static_cast<double>(value.size)) return "it is broadcast";
    const double length = terms_.count(terms_.group(term.group).set);
    if ((term.ranges & loops_.spread_set(terms_)) == 0 &&
        terms_.count(loops_.spread_set(terms_)) > 4 * std::max(length, 4096.0)) {
      return "it is broadcast";
    }
    if (!visible_.contains(&value)) return "";
    const bool is_used_once =
        !any_term([&](const Term& other) { return other.value == &value && &other != &term; });
    const bool stores_plainly = !loops_.reduce_cut && request_.running == nullptr && !request_.keeps_largest;
    if (!is_used_once || !covers_its_value(term) || !stores_plainly) return "it is used again";
    also_stored_.push_back(id);
    return "";
  }

  std::string_view reason_to_store(TermId id) {
    const Term& term = terms_[id];
    const Value& value = *term.value;
    if (term.kind == Term::Kind::reduce) return reason_to_store_reduce(id);
    if (is_result(&value)) return "";

    const auto size = static_cast<double>(value.size);
    const double runs = is_flat_ ? terms_.count(terms_.group(0).set) : loops_.runs(terms_, term);
    const bool is_costly = value.cost >= cost_of_storing && term.phase == 0;
    if (is_costly && runs > 2.5 * size && runs * static_cast<double>(value.cost) > cost_of_launching) {
      return "it is costly, and broadcast";
    }
    if (!visible_.contains(&value)) return "";
    if (may_round_differently(value) &&
        std::min(size, runs) < static_cast<double>(settings().interpret_below)) {
      return "it is used again";
    }
    const auto is_as_large = [&](const Term& other) {
      return other.kind == Term::Kind::load && other.value->size >= value.size;
    };
    return is_costly && value.was_fused && any_term(is_as_large) ? "it is costly, and used again" : "";
  }

  template <class Kernel>
  Kernel described(Kernel kernel) const {
    kernel.values = terms_.fused;
    for (Value* value : terms_.fused) {
      const bool is_seen_twice = value->was_fused || visible_.contains(value);
      if (value->kind == Value::Kind::map && is_seen_twice && may_round_differently(*value)) {
        kernel.inexact.push_back(value);
      }
    }
    std::map<const Value*, double> elements;
    for (TermId id = 0; id < terms_.size(); ++id) {
      if (terms_[id].kind == Term::Kind::load) {
        elements[terms_[id].value] += terms_.count(terms_[id].ranges);
      }
    }
    for (const auto& [value, count] : elements) {
      kernel.bytes_read += static_cast<std::int64_t>(std::min(count, static_cast<double>(value->size))) *
                           value->dtype.itemsize();
    }
    return kernel;
  }

  const Request& request_;
  Terms terms_;
  bool is_flat_ = false;
  Loops loops_;
  std::set<const Value*> visible_;
  List<TermId> also_stored_;
};

}  // namespace

Step plan_step(const Request& request) { return Planner(request).plan(); }

}  // namespace streamfuse::plan
