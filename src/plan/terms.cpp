#include "plan/terms.hpp"

#include <algorithm>

#include "runtime/registry.hpp"

namespace streamfuse::plan {
namespace {

constexpr std::size_t most_terms = 2000;
constexpr std::int64_t most_unrolled_elements = 9;

Leaves all_leaves(TermId term, const Value& value) {
  Leaves leaves;
  for (std::uint32_t index = 0; index < value.leaf_count; ++index) leaves.push_back({term, index});
  return leaves;
}

}  // namespace

void Affine::add(TermId term, std::int64_t factor) {
  auto place = std::ranges::lower_bound(parts, term, {}, &Part::first);
  if (place == parts.end() || place->first != term) place = parts.insert(place, {term, 0});
  place->second += factor;
  if (place->second == 0) parts.erase(place);
}

void Affine::add(const Affine& other, std::int64_t factor) {
  constant += other.constant * factor;
  for (const auto& [term, own] : other.parts) add(term, own * factor);
}

std::int64_t Affine::factor_of(TermId term) const {
  const auto place = std::ranges::find(parts, term, &Part::first);
  return place == parts.end() ? 0 : place->second;
}

Terms::Terms(const Request& request, bool unrolls) : request_(request) {
  terms_.reserve(16);
  // An unrolled axis gets no range: each of its indices adds to the constant instead.
  Extents looped = request.shape;
  Extents starts{0};
  const Layout whole = Layout::contiguous(request.shape);
  for (int axis = whole.rank() - 1; axis >= 0 && unrolls; --axis) {
    if (looped[axis] > most_unrolled || looped[axis] * std::ssize(starts) > most_unrolled_elements) continue;
    for (const std::int64_t start : std::exchange(starts, {})) {
      for (std::int64_t index = 0; index < looped[axis]; ++index) {
        starts.push_back(start + (index * whole.strides[axis]));
      }
    }
    looped[axis] = 1;
  }
  group_for(looped, 0);
  Affine position;
  const TermId* range = groups_.front().ranges.data();
  for (int axis = 0; axis < whole.rank(); ++axis) {
    if (looped[axis] > 1) position.add(*range++, whole.strides[axis]);
  }
  if (request.running != nullptr) running_range = groups_.front().ranges.back();
  for (const std::int64_t start : starts) assign({start, position.parts});
  if (prerequisite) return;
  for (Group& group : groups_) merge_ranges(group);
}

void Terms::assign(const Affine& position) {
  for (const Assignment& assignment : request_.assignments) {
    const Leaves leaves = read(assignment.from, position);
    if (!assignment.to) {
      results.append(leaves);
      continue;
    }
    Affine at = locate(assignment.to->layout, position);
    if (assignment.offsets) at.add(read(*assignment.offsets, position).front().term, 1);
    stores.push_back(add({.kind = Term::Kind::store,
                          .value = assignment.to->value,
                          .at = at,
                          .operands = leaves,
                          .first_leaf = assignment.to->first_leaf}));
  }
}

void Terms::store_as_computed(TermId reduce) {
  Value& value = *terms_[reduce].value;
  stores.push_back(add({Term::Kind::store, &value, terms_[reduce].at, all_leaves(reduce, value)}));
}

RangeSet Terms::ranges_of(const Affine& affine) const {
  RangeSet ranges = 0;
  for (const auto& part : affine.parts) ranges |= terms_[part.first].ranges;
  return ranges;
}

TermId Terms::add(Term term) {
  term.ranges |= ranges_of(term.at);
  for (const auto& part : term.at.parts) term.phase = std::max(term.phase, terms_[part.first].phase);
  for (const Leaf& operand : term.operands) {
    term.ranges |= terms_[operand.term].ranges;
    term.phase = std::max(term.phase, terms_[operand.term].phase);
  }
  if (term.kind == Term::Kind::reduce) {
    term.ranges &= ~groups_[term.group].set;
    ++term.phase;
  }
  terms_.push_back(std::move(term));
  return size() - 1;
}

double Terms::count(RangeSet ranges) const {
  double product = 1;
  for (; ranges != 0; ranges &= ranges - 1) {
    product *= static_cast<double>(terms_[ranges_[std::countr_zero(ranges)]].extent);
  }
  return product;
}

/// Reduces over the same extents get the same ranges, so that they can share terms and a loop.
std::optional<std::size_t> Terms::group_for(std::span<const std::int64_t> shape, std::size_t first) {
  for (std::size_t index = first; index < groups_.size(); ++index) {
    if (std::ranges::equal(groups_[index].shape, shape)) return index;
  }
  if (ranges_.size() + shape.size() > 64) return std::nullopt;
  Group group{shape};
  for (const std::int64_t extent : shape) {
    if (extent == 1) continue;
    const RangeSet bit = RangeSet{1} << ranges_.size();
    ranges_.push_back(add({.kind = Term::Kind::range, .extent = extent, .ranges = bit}));
    group.ranges.push_back(ranges_.back());
    group.set |= bit;
  }
  groups_.push_back(std::move(group));
  return groups_.size() - 1;
}

Affine Terms::position_in(std::size_t group) const {
  Affine position;
  std::int64_t stride = element_count(groups_[group].shape);
  for (const TermId range : groups_[group].ranges) position.add(range, stride /= terms_[range].extent);
  return position;
}

/// A position's index on each axis, if no range ever carries from one axis into the next.
std::optional<List<Affine, 4>> Terms::split_evenly(const Affine& position,
                                                   std::span<const std::int64_t> shape) const {
  List<Affine, 4> indices;
  std::int64_t stride = element_count(shape);
  for (const std::int64_t extent : shape) {
    stride /= extent;
    Affine& index = indices.emplace_back(Affine{position.constant / stride % extent});
    std::int64_t least = index.constant;
    std::int64_t most = index.constant;
    for (const auto& [term, factor] : position.parts) {
      const std::int64_t digit = factor / stride % extent;
      index.add(term, digit);
      (digit < 0 ? least : most) += digit * (terms_[term].extent - 1);
    }
    if (least < 0 || most >= extent) return std::nullopt;
  }
  return indices;
}

Affine Terms::locate(const Layout& layout, const Affine& position) {
  const Layout runs = layout.collapsed();
  Affine place{runs.offset};
  if (runs.rank() <= 1) {
    if (runs.rank() == 1) place.add(position, runs.strides.front());
    return place;
  }
  const auto indices = split_evenly(position, runs.shape);
  std::int64_t divisor = runs.size();
  for (int axis = 0; axis < runs.rank(); ++axis) {
    divisor /= runs.shape[axis];
    if (indices) {
      place.add((*indices)[axis], runs.strides[axis]);
    } else if (runs.strides[axis] != 0) {
      place.add(
          add({.kind = Term::Kind::digit, .at = position, .extent = runs.shape[axis], .divisor = divisor}),
          runs.strides[axis]);
    }
  }
  return place;
}

Leaves Terms::read(const Reading& reading, const Affine& position) {
  const TermId term = element(*reading.value, locate(reading.layout, position));
  return all_leaves(term, *reading.value).view().subspan(reading.first_leaf, reading.leaf_count);
}

bool Terms::is_stored(const Value& value) const {
  return value.kind == Value::Kind::stored ||
         (request_.assumed != nullptr && request_.assumed->contains(&value));
}

bool Terms::is_evaluated(const Value& value) const {
  return std::ranges::any_of(request_.assignments, [&](const Assignment& each) {
    return each.evaluates() && each.from.value == &value;
  });
}

/// The rest of the graph is then left unbuilt, with a stand-in for each term.
TermId Terms::need(Value& value, std::string_view reason) {
  if (!prerequisite) prerequisite = {&value, reason};
  return add({.kind = Term::Kind::index, .extent = 1});
}

std::string_view Terms::reason_to_store(Value& value, const Affine& position) {
  if (prerequisite) return prerequisite->reason;
  if (is_evaluated(value)) return "";
  if (&runtime::place_of(value.device) != &runtime::place_of(request_.device)) {
    return "it is on another device";
  }
  if (terms_.size() > most_terms) return "the kernel would be too long";
  const double elements = elements_read_[&value] += count(ranges_of(position));
  return elements > 2.5 * static_cast<double>(value.size) && value.cost > 2 ? "it is read at several offsets"
                                                                            : "";
}

TermId Terms::element(Value& value, const Affine& position) {
  const std::pair key(&value, value.kind == Value::Kind::constant ? Affine() : position);
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  return known_[key] = compute(value, position);
}

TermId Terms::compute(Value& value, const Affine& position) {
  using Kind = Value::Kind;
  if (is_stored(value)) return add({Term::Kind::load, &value, position});
  if (value.kind == Kind::constant) return add({Term::Kind::constant, &value});
  if (value.kind == Kind::index) return add({Term::Kind::index, &value, position});
  if (const auto reason = reason_to_store(value, position); !reason.empty()) return need(value, reason);

  TermId term = 0;
  if (value.kind == Kind::reduce) {
    term = compute_reduce(value, position);
  } else if (value.kind == Kind::gather) {
    const View& source = value.operands.front().view;
    if (!is_stored(*source.value)) return need(*source.value, "it is indexed by an array");
    Affine at = locate(source.layout, position);
    at.add(read(value.operands.back().view, position).front().term, 1);
    const Leaves loaded = all_leaves(add({Term::Kind::load, source.value.get(), at}), *source.value);
    term = add({Term::Kind::call, &value, {}, loaded.view().subspan(source.first_leaf, source.leaf_count)});
  } else {
    Leaves arguments;
    for (const Value::Operand& operand : value.operands) arguments.append(read(operand.view, position));
    term = add({Term::Kind::call, &value, {}, arguments});
  }
  if (std::ranges::count(fused, &value) == 0) fused.push_back(&value);
  return term;
}

TermId Terms::compute_reduce(Value& value, const Affine& position) {
  const View& operand = value.operands.front().view;
  const std::int64_t length = element_count(value.folded());
  Affine first;
  first.add(position, length);
  if (length <= most_unrolled) {
    TermId total = add({Term::Kind::constant, &value});
    for (std::int64_t index = 0; index < length; ++index) {
      Leaves both = all_leaves(total, value);
      both.append(read(operand, {first.constant + index, first.parts}));
      total = add({Term::Kind::call, &value, {}, both});
    }
    return total;
  }
  if ((ranges_of(position) & ~groups_.front().set) != 0) {
    return need(value, "it is a reduction inside another");
  }
  const auto group = group_for(value.folded(), 1);
  if (!group) return need(value, "the kernel would have too many loops");
  first.add(position_in(*group), 1);
  return add({.kind = Term::Kind::reduce,
              .value = &value,
              .at = position,
              .operands = read(operand, first),
              .group = *group});
}

/// Two neighbouring ranges become one if everything steps through them as through one.
void Terms::merge_ranges(Group& group) {
  for (std::size_t index = 1; index < group.ranges.size();) {
    const TermId outer = group.ranges[index - 1];
    const TermId inner = group.ranges[index];
    const auto is_seamless = [&](const Term& term) {
      return term.at.factor_of(outer) == term.at.factor_of(inner) * terms_[inner].extent;
    };
    if (inner == running_range || !std::ranges::all_of(terms_, is_seamless)) {
      ++index;
      continue;
    }
    const RangeSet gone = terms_[outer].ranges;
    terms_[inner].extent *= terms_[outer].extent;
    for (Term& term : terms_) {
      term.at.add(outer, -term.at.factor_of(outer));
      term.ranges &= ~gone;
    }
    group.set &= ~gone;
    group.ranges.erase(group.ranges.begin() + static_cast<std::ptrdiff_t>(index) - 1);
  }
}

}  // namespace streamfuse::plan
