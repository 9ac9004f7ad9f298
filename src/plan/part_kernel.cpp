#include "plan/part_kernel.hpp"

#include <algorithm>

#include "ir/expr.hpp"

namespace streamfuse::plan {

using ir::Expr;
using ir::Ids;

namespace {

/// `function`, called on its parameters as `change(builder, parameters)` leaves them.
ir::Function with_arguments(const ir::Function& function, const auto& change) {
  ir::Function outer;
  ir::Builder builder(outer);
  Ids arguments;
  for (ir::Id id = 0; id < function.parameter_count; ++id) {
    arguments.push_back(builder.parameter(function.type(id)));
  }
  change(builder, arguments);
  outer.results = builder.call(function, arguments);
  return outer;
}

ir::Function within_windows(const ir::Function& function, const ir::Kernel& kernel,
                            std::span<const bool> slides, std::size_t first_slot) {
  return ir::rewrite(function, [&](ir::Builder& builder, ir::Instruction each, ir::Id /*old*/) {
    if ((each.op == ir::Op::load || ir::is_store(each.op)) && slides[each.slot()]) {
      const Expr start{builder,
                       builder.add({.op = ir::Op::argument,
                                    .type = Type::int64,
                                    .operands = {0, 0, static_cast<ir::Id>(first_slot + each.slot())}})};
      const std::uint32_t words =
          each.op == ir::Op::load ? 1 : kernel.captures.tables[each.slot()].port.width;
      each.operands[0] = (Expr{builder, each.operands[0]} - (start * words)).id;
    }
    return builder.add(each);
  });
}

}  // namespace

PartKernel::PartKernel(const ir::Kernel& whole, std::span<const bool> slides)
    : window_slots_(whole.captures.constants.size()),
      first_slot_(window_slots_ + slides.size()),
      kernel_(whole) {
  kernel_.captures.constants.resize(first_slot_);
  for (ir::Function* function : kernel_.functions()) {
    *function = within_windows(*function, whole, slides, window_slots_);
  }
  kernel_.body = with_arguments(kernel_.body, [&](ir::Builder& builder, Ids& arguments) {
    const Expr first{builder, builder.argument(0, kernel_.captures)};
    const Expr first_start{builder, builder.argument(0, kernel_.captures)};
    arguments[0] = (Expr{builder, arguments[0]} + first).id;
    if (whole.source != ir::Source::expansion) return;
    const Expr start = Expr{builder, arguments[1]}.cast(Type::int64);
    arguments[1] = first_start.where(start.equals(0), start + first).cast(whole.body.type(1)).id;
  });

  const ir::Fold& fold = kernel_.fold;
  if (whole.sink == ir::Sink::scan && fold.size() > 0) {
    total_ = kernel_;
    total_.body.results = kernel_.operand();
    total_.sink = ir::Sink::reduce;
    total_.filters = total_.inclusive = false;
    total_.outputs.clear();
    total_.finish = {};
    total_.seal();

    kernel_.finish = with_arguments(kernel_.finish, [&](ir::Builder& builder, Ids& arguments) {
      Ids both;
      for (std::size_t member = 0; member < fold.size(); ++member) {
        const Type type = fold.type(member);
        const Expr bits{builder, builder.argument(0, kernel_.captures)};
        both.push_back((is_float(type) ? bits.cast(unsigned_like(type)).bit_cast(type) : bits.cast(type)).id);
      }
      both.append(arguments.view().first(fold.size()));
      std::ranges::copy(builder.call(fold.combine, both), arguments.begin());
    });
  }
  kernel_.seal();
}

void PartKernel::set(std::size_t slot, std::int64_t number) {
  kernel_.captures.constants[slot] = to_bits(number);
  if (!total_.captures.constants.empty()) total_.captures.constants[slot] = to_bits(number);
}

void PartKernel::start_at(std::int64_t first, std::int64_t first_start) {
  set(first_slot_, first);
  set(first_slot_ + 1, first_start);
}

void PartKernel::slide(std::size_t table, std::int64_t first) { set(window_slots_ + table, first); }

const ir::Kernel& PartKernel::after(std::span<const Bits> before) {
  std::ranges::copy(before, kernel_.captures.constants.data() + first_slot_ + 2);
  return kernel_;
}

}  // namespace streamfuse::plan
