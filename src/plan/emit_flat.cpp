#include "ir/words.hpp"
#include "plan/emit_terms.hpp"
#include "plan/fuser.hpp"
#include "plan/term_emitter.hpp"
#include "runtime/data.hpp"

namespace streamfuse::plan {
namespace {

class FlatEmitter final : public TermEmitter {
 public:
  FlatEmitter(const Request& request, const Terms& terms, Flat& flat)
      : TermEmitter(terms, flat.function->function, flat.function->captures, flat),
        index_{builder_, builder_.parameter(Type::int64)} {
    const std::int64_t size = element_count(request.shape);
    std::int64_t stride = size;
    for (const TermId range : terms.group(0).ranges) in_order_.add(range, stride /= terms[range].extent);

    for (TermId id = 0; id < terms.size() && request.takes_inputs; ++id) {
      const Term& term = terms[id];
      if (term.kind != Term::Kind::load || term.at.constant != 0 || term.at.parts != in_order_.parts) {
        continue;
      }
      ir::Ids leaves;
      for (const Type type : ir::leaf_types(term.value->dtype)) leaves.push_back(builder_.parameter(type));
      define(id, leaves);
      flat.inputs.push_back(term.value);
    }
    for (const auto& [range, divisor] : in_order_.parts) {
      const bool is_only_one = in_order_.parts.size() == 1;
      define(range, {(is_only_one ? index_ : digit(index_, divisor, terms[range].extent, size)).id});
    }
    flat.function->function.results =
        emit(terms.stores.empty() ? terms.results : terms[terms.stores.front()].operands);
    flat.function->fast_math = is_fast_math();
  }

 private:
  ir::Expr emit_position(const Affine& affine) override {
    if (affine.parts != in_order_.parts) return TermEmitter::emit_position(affine);
    return index_ + TermEmitter::emit_position({affine.constant});
  }

  void emit_reduce(TermId /*id*/) override {
    throw std::logic_error("streamfuse planned a flat kernel with a reduce");
  }

  ir::Expr index_;
  Affine in_order_;
};

/// The function's captures are the kernel's only ones, so they keep their slots.
ir::Kernel whole_kernel(const Request& request, const Flat& flat) {
  ir::Closure index;
  index.function.results = {ir::Builder(index.function).parameter(Type::int64)};
  List<Fuser::Source, 4> sources{{nullptr, &index}};
  for (const Value* input : flat.inputs) sources.push_back({&input->dtype});
  Plan plan;
  Fuser fuser(plan, sources);
  const Stage stage{StageKind::map, Shared(flat.function).as_const()};
  fuser.add(stage);
  if (request.consumer != nullptr) {
    fuser.reduce(*request.consumer->function);
  } else {
    fuser.collect(request.assignments.front().from.value->dtype);
  }
  return std::move(plan.front().kernel);
}

}  // namespace

Flat emit_flat(const Request& request, const Terms& terms) {
  Flat flat;
  flat.function = share<ir::Closure>();
  const FlatEmitter emitter(request, terms, flat);
  if (request.form != Form::flat) {
    flat.kernel = whole_kernel(request, flat);
    flat.function = nullptr;
  }
  return flat;
}

}  // namespace streamfuse::plan
