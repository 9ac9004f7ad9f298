// What flat kernels and kernels of rows share: writing the terms that need no loop.
#pragma once

#include "ir/expr.hpp"
#include "plan/terms.hpp"

namespace streamfuse::plan {

class TermEmitter {
 public:
  virtual ~TermEmitter() = default;

 protected:
  TermEmitter(const Terms& terms, ir::Function& function, ir::Captures& captures, Fused& fused)
      : terms_(terms), builder_(function), captures_(captures), fused_(fused), known_(terms.size()) {}

  /// All its ranges are open.
  const ir::Ids& emit(TermId id);
  ir::Ids emit(const Leaves& leaves);
  virtual ir::Expr emit_position(const Affine& affine);
  /// Defines the term, and perhaps others beside it.
  virtual void emit_reduce(TermId id) = 0;

  /// Forgets what `body` defines, when it returns.
  void in_scope(const auto& body) {
    const std::size_t depth = defined_.size();
    body();
    for (; defined_.size() > depth; defined_.pop_back()) known_[defined_.back()].reset();
  }
  void define(TermId id, ir::Ids ids);
  bool is_known(TermId id) const { return known_[id].has_value(); }

  /// Small ones are literals, so that back ends see which accesses are neighbours.
  ir::Expr number(std::int64_t value);
  ir::Expr argument(std::int64_t value) { return {builder_, builder_.argument(value, captures_)}; }
  /// position / divisor % extent, for a position below `limit`.
  ir::Expr digit(const ir::Expr& position, std::int64_t divisor, std::int64_t extent, std::int64_t limit);
  ir::Ids constants(const Value& value);
  ir::Ids call(const Value& value, std::span<const ir::Id> arguments);
  ir::Ids load(Value& value, const ir::Expr& position);
  void store(Value& value, const ir::Expr& position, std::span<const ir::Id> leaves, ir::Op op);
  bool is_fast_math() const { return has_fast_math_ && !has_exact_math_; }

  const Terms& terms_;
  ir::Builder builder_;

 private:
  ir::Ids compute(const Term& term);
  std::uint32_t slot_of(Value& value);

  ir::Captures& captures_;
  Fused& fused_;
  std::vector<std::optional<ir::Ids>> known_;
  std::vector<TermId> defined_;
  bool has_fast_math_ = false;
  bool has_exact_math_ = false;
};

}  // namespace streamfuse::plan
