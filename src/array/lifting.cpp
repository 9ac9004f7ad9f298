#include <algorithm>
#include <streamfuse/detail/lifting.hpp>

#include "array/evaluate.hpp"
#include "ir/words.hpp"
#include "plan/request.hpp"

namespace streamfuse::detail {

namespace {

Scalar replay(const ir::Instruction& instruction, std::array<Scalar, 3> in, const ir::Captures& captures) {
  const auto first = std::span(in).first(1);
  switch (instruction.op) {
    case Op::literal: return {instruction.bits(), 0, instruction.type};
    case Op::constant:
    case Op::argument: return {captures.constants[instruction.slot()], 0, instruction.type};
    case Op::cast: return convert(in[0], instruction.type);
    case Op::bit_cast: return reinterpret(in[0], instruction.type);
    case Op::variable: declare(first); break;
    case Op::read: read(first); break;
    case Op::write: write(first, std::span(in).subspan(1, 1)); break;
    case Op::begin_if: begin_if(in[0]); break;
    case Op::end_if: end_if(); break;
    case Op::begin_loop: begin_loop(); break;
    case Op::exit_unless: exit_unless(in[0]); break;
    case Op::end_loop: end_loop(); break;
    default: return apply(instruction.op, in[0], in[1], in[2]);
  }
  return in[0];
}

}  // namespace

std::vector<Type> leaves_of(const DType& dtype) {
  const List<Type> types = ir::leaf_types(dtype);
  return {types.begin(), types.end()};
}

Array element_of(const std::vector<Scalar>& leaves, const DType& dtype) {
  if (!dtype.is_record() && dtype != float16) return array_of(Dense{data_of(leaves), dtype, {}, 1, Device()});
  List<Bits> bits;
  for (const Scalar& leaf : leaves) bits.push_back(leaf.bits);
  return constant(dtype, bits, {}, Device());
}

/// With one element it would be taken for a constant.
Array stand_in(Type type) { return allocate(type, Extents{2}, Device()); }

std::vector<Scalar> lift(const Array& result, const std::vector<Array>& stand_ins,
                         const std::vector<std::vector<Scalar>>& leaves) {
  const GraphLock lock;
  const bool is_pending = !view_of(result).value->is_leaf();
  const Array whole = is_pending ? result : copy_on(result, result.device());
  const plan::Reading all(*view_of(whole).value);
  const plan::Step step = plan::plan_step({.shape = all.layout.shape,
                                           .device = all.value->device,
                                           .assignments = {{all, all}},
                                           .form = plan::Form::flat});
  const auto* const flat = std::get_if<plan::Flat>(&step);
  if (flat == nullptr || !flat->tables.empty()) {
    fail(ErrorKind::type,
         "a kernel can use only elementwise functions of its values and of numbers; read an array through "
         "sf.table");
  }
  std::vector<Scalar> values{{0, 0, int64}};
  for (const Value* input : flat->inputs) {
    const auto found =
        std::ranges::find(stand_ins, input, [](const Array& each) { return view_of(each).value.get(); });
    if (found == stand_ins.end()) fail(ErrorKind::type, "a kernel reads an array through sf.table");
    values.insert(values.end(), leaves[found - stand_ins.begin()].begin(),
                  leaves[found - stand_ins.begin()].end());
  }
  const ir::Function& function = flat->function->function;
  for (const ir::Instruction& instruction : function.code.view().subspan(function.parameter_count)) {
    std::array<Scalar, 3> operands{};
    std::ranges::transform(instruction.inputs(), operands.begin(), [&](ir::Id id) { return values[id]; });
    values.push_back(replay(instruction, operands, flat->function->captures));
  }
  std::vector<Scalar> results(function.results.size());
  std::ranges::transform(function.results, results.begin(), [&](ir::Id id) { return values[id]; });
  return results;
}

}  // namespace streamfuse::detail
