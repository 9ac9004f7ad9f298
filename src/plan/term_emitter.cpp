#include "plan/term_emitter.hpp"

#include "ir/words.hpp"
#include "runtime/data.hpp"

namespace streamfuse::plan {

using ir::Expr;
using ir::Id;
using ir::Ids;
using ir::Op;

void TermEmitter::define(TermId id, Ids ids) {
  known_[id] = std::move(ids);
  defined_.push_back(id);
}

const Ids& TermEmitter::emit(TermId id) {
  if (!is_known(id) && terms_[id].kind == Term::Kind::reduce) emit_reduce(id);
  if (!is_known(id)) define(id, compute(terms_[id]));
  return *known_[id];  // NOLINT(bugprone-unchecked-optional-access): it has just been defined
}

Ids TermEmitter::emit(const Leaves& leaves) {
  Ids ids;
  for (const Leaf& leaf : leaves) ids.push_back(emit(leaf.term)[leaf.index]);
  return ids;
}

Ids TermEmitter::compute(const Term& term) {
  switch (term.kind) {
    case Term::Kind::digit: {
      std::int64_t most = term.at.constant;
      for (const auto& [part, factor] : term.at.parts) {
        most += std::max<std::int64_t>(factor, 0) * (terms_[part].extent - 1);
      }
      return {digit(emit_position(term.at), term.divisor, term.extent, most + 1).id};
    }
    case Term::Kind::index: return {emit_position(term.at).id};
    case Term::Kind::constant: return constants(*term.value);
    case Term::Kind::load: return load(*term.value, emit_position(term.at));
    default: return call(*term.value, emit(term.operands));
  }
}

Expr TermEmitter::number(std::int64_t value) {
  return std::abs(value) <= 4 ? Expr{builder_, builder_.literal(Type::int64, value)} : argument(value);
}

Expr TermEmitter::emit_position(const Affine& affine) {
  Id sum = (affine.constant == 0 ? number(0) : argument(affine.constant)).id;
  for (const auto& [term, factor] : affine.parts) {
    const Expr part{builder_, emit(term).front()};
    sum = (Expr{builder_, sum} + (part * number(factor))).id;
  }
  return {builder_, sum};
}

/// Dividing is much cheaper in 32 bits, and by a constant that is baked in.
Expr TermEmitter::digit(const Expr& position, std::int64_t divisor, std::int64_t extent, std::int64_t limit) {
  const Type type = std::max({limit, divisor, extent}) <= INT32_MAX ? Type::uint32 : Type::uint64;
  const auto constant = [&](std::int64_t value) {
    return Expr{builder_, builder_.constant(type, value, captures_)};
  };
  const Expr quotient = divisor == 1 ? position.cast(type) : position.cast(type) / constant(divisor);
  return (divide_up(limit, divisor) <= extent ? quotient : quotient % constant(extent)).cast(Type::int64);
}

Ids TermEmitter::constants(const Value& value) {
  fused_.leaves.emplace_back(captures_.constants.size(), &value);
  Ids ids;
  for (const Type type : ir::leaf_types(value.dtype)) {
    ids.push_back(builder_.constant(type, value.leaves[ids.size()], captures_));
  }
  return ids;
}

/// A value with no function only passes its operands on.
Ids TermEmitter::call(const Value& value, std::span<const Id> arguments) {
  if (!value.function) return arguments;
  (value.function->fast_math ? has_fast_math_ : has_exact_math_) = true;
  const Fused::Call call{&value, static_cast<std::uint32_t>(captures_.constants.size()),
                         static_cast<std::uint32_t>(captures_.tables.size())};
  const ir::Captures& own = value.function->captures;
  if (!own.constants.empty() || !own.tables.empty()) fused_.calls.push_back(call);
  Ids results = builder_.call(*value.function, arguments, captures_);
  for (std::size_t slot = call.first_table; slot < captures_.tables.size(); ++slot) {
    captures_.tables[slot].data = nullptr;
  }
  return results;
}

std::uint32_t TermEmitter::slot_of(Value& value) {
  for (const auto& [slot, seen] : fused_.tables) {
    if (seen == &value) return slot;
  }
  fused_.tables.emplace_back(captures_.tables.size(), &value);
  captures_.tables.push_back({nullptr, ir::port_for(value.dtype)});
  return fused_.tables.back().first;
}

Ids TermEmitter::load(Value& value, const Expr& position) {
  const std::uint32_t slot = slot_of(value);
  const ir::Port port = captures_.tables[slot].port;
  Ids words;
  for (Id word = 0; word < port.width; ++word) {
    words.push_back(builder_.add({.op = Op::load, .type = port.word, .operands = {position.id, word, slot}}));
  }
  return ir::unpack(builder_, value.dtype, words);
}

void TermEmitter::store(Value& value, const Expr& position, std::span<const Id> leaves, Op op) {
  const std::uint32_t slot = slot_of(value);
  const Ids words = ir::pack(builder_, value.dtype, leaves);
  for (std::size_t word = 0; word < words.size(); ++word) {
    builder_.add({.op = op,
                  .type = builder_.type(words[word]),
                  .operands = {((position * words.size()) + word).id, words[word], slot}});
  }
}

}  // namespace streamfuse::plan
