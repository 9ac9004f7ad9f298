#include "plan/folds.hpp"

#include <algorithm>

#include "ir/expr.hpp"

namespace streamfuse::plan {

using ir::Id;
using ir::Ids;
using ir::Op;

namespace {

std::optional<List<Member>> recognise(const ir::Function& combine) {
  if (combine.may_fail) return std::nullopt;
  const auto size = static_cast<Id>(combine.results.size());
  List<Member> members;
  for (Id index = 0; index < size; ++index) {
    const ir::Instruction& result = combine.code[combine.results[index]];
    const auto [a, b] = std::minmax(result.operands[0], result.operands[1]);
    if (!ir::identity_of(result.op, result.type) || a != index || b != size + index) return std::nullopt;
    members.push_back({result.op, result.type});
  }
  return members;
}

void set_flagged_fold(ir::Kernel& kernel, const ir::Closure& combine) {
  const std::size_t size = combine.function.results.size();
  ir::Builder builder(kernel.fold.combine);
  Ids arguments;
  Ids flags;
  for (int side = 0; side < 2; ++side) {
    for (Id index = 0; index < size; ++index) {
      arguments.push_back(builder.parameter(combine.function.type(index)));
    }
    flags.push_back(builder.parameter(Type::boolean));
  }
  Ids results;
  for (std::size_t index = 0; index < size; ++index) {
    results.push_back(builder.apply(Op::select, flags[0], arguments[index], arguments[size + index]));
  }
  results = builder.call_if(builder.apply(Op::bit_and, flags[0], flags[1]), results,
                            [&] { return builder.call(combine, arguments, kernel.captures); });
  results.push_back(builder.apply(Op::bit_or, flags[0], flags[1]));
  kernel.fold.combine.results = results;
  kernel.fold.identity.assign(size + 1, 0);
}

}  // namespace

void set_fold(ir::Kernel& kernel, std::span<const Member> members) {
  ir::Fold& fold = kernel.fold;
  ir::Builder builder(fold.combine);
  for (int side = 0; side < 2; ++side) {
    for (const Member& member : members) builder.parameter(member.type);
  }
  const auto size = static_cast<Id>(members.size());
  for (Id index = 0; index < size; ++index) {
    const auto [op, type] = members[index];
    fold.combine.results.push_back(builder.apply(op, index, size + index));
    fold.identity.push_back(ir::identity_of(op, type).value_or(0));
  }
  fold.commutative = true;
}

bool set_fold(ir::Kernel& kernel, const ir::Closure& combine) {
  if (const auto members = recognise(combine.function)) {
    set_fold(kernel, *members);
    return false;
  }
  set_flagged_fold(kernel, combine);
  return true;
}

void set_size_fold(ir::Kernel& kernel) {
  ir::Builder builder(kernel.fold.combine);
  const ir::Expr a{builder, builder.parameter(Type::uint64)};
  const ir::Expr b{builder, builder.parameter(Type::uint64)};
  kernel.fold.combine.results = {(a + b).apply(Op::min, size_limit).id};
  kernel.fold.identity = {0};
  kernel.fold.commutative = true;
}

}  // namespace streamfuse::plan
