#include "array/irregular.hpp"

#include <algorithm>

#include "array/evaluate.hpp"
#include "runtime/counters.hpp"
#include "runtime/registry.hpp"
#include "runtime/workers.hpp"

namespace streamfuse::detail {

Irregular::Irregular(Device device, Team team) : leases_(runtime::place_of(device)) {
  kernel_.source = ir::Source::rows;
  kernel_.rows = team.synchronizes ? ir::RowCode::synchronized : ir::RowCode::scalar;
  kernel_.spread = team.size;
  kernel_.fast_math = FastMathScope::is_open();
  builder_.parameter(int64);
}

void Irregular::run(std::int64_t rows, std::int64_t steps_for_each) {
  if (rows == 0) return;
  if (kernel_.sealed.second == nullptr) kernel_.seal();
  while (handles_.size() < uses_.size()) {
    const Use& use = uses_[handles_.size()];
    handles_.push_back(use.is_written ? leases_.write(*use.data) : leases_.read(*use.data));
  }
  std::ranges::transform(arguments_, kernel_.captures.constants.begin(),
                         [](const std::int64_t* each) { return to_bits(*each); });
  runtime::check_interrupt();
  runtime::tally.launches.fetch_add(1, std::memory_order_relaxed);
  leases_.device().run({.kernel = kernel_,
                        .size = rows,
                        .tables = handles_,
                        .row_size = std::max<std::int64_t>(steps_for_each, 1)});
}

Expr Irregular::argument(const std::int64_t& number) {
  arguments_.push_back(&number);
  return {builder_, builder_.argument(number, kernel_.captures)};
}

void Irregular::when(const Expr& condition, const std::function<void()>& body) {
  condition.apply(Op::begin_if);
  body();
  builder_.apply(Op::end_if);
}

void Irregular::repeat(const std::function<void()>& body) {
  builder_.apply(Op::begin_loop);
  body();
  builder_.apply(Op::end_loop);
}

void Irregular::loop(const Expr& first, const Expr& end, bool is_spread,
                     const std::function<void(const Expr&)>& body) {
  body({builder_,
        builder_.add({.op = Op::begin_count,
                      .type = int64,
                      .operands = {first.cast(int64).id, end.cast(int64).id, is_spread ? 1U : 0U}})});
  builder_.apply(Op::end_loop);
}

void Irregular::count(const Expr& first, const Expr& end, const std::function<void(const Expr&)>& body) {
  loop(first, end, false, body);
}

void Irregular::spread(const Expr& first, const Expr& end, const std::function<void(const Expr&)>& body) {
  loop(first, end, true, body);
}

Expr Irregular::across(const Expr& own, Op op) {
  return {
      builder_,
      builder_.add({.op = Op::across, .type = own.type(), .operands = {own.id, 0, static_cast<ir::Id>(op)}})};
}

std::uint32_t Irregular::slot_of(const Array& array, bool is_written) {
  const GraphLock lock;
  Shared<runtime::Data> data = dense_of(array).data;
  const auto slot = static_cast<std::uint32_t>(std::ranges::find(uses_, data, &Use::data) - uses_.begin());
  if (slot == uses_.size()) {
    uses_.push_back({std::move(data)});
    kernel_.captures.tables.push_back({nullptr, {unsigned_like(array.dtype().type()), 1}});
  }
  uses_[slot].is_written |= is_written;
  return slot;
}

Expr Irregular::load(Op op, const Array& array, const Expr& index) {
  const Type type = array.dtype().type();
  const ir::Instruction load{
      .op = op, .type = unsigned_like(type), .operands = {index.cast(int64).id, 0, slot_of(array, false)}};
  const Expr bits{builder_, builder_.add(load)};
  return op == Op::prefetch ? index : bits.bit_cast(type);
}

Expr Irregular::change(Op op, const Array& array, const Expr& index, const Expr& value) {
  const Type type = array.dtype().type();
  const Expr bits = value.cast(type).bit_cast(unsigned_like(type));
  const Expr before{builder_,
                    builder_.add({.op = op,
                                  .type = bits.type(),
                                  .operands = {index.cast(int64).id, bits.id, slot_of(array, true)}})};
  return op == Op::store ? value : before.bit_cast(type);
}

void Irregular::append(const Array& queue, const Expr& item) {
  builder_.add({.op = Op::append, .operands = {item.cast(uint32).id, 0, slot_of(queue, true)}});
}

}  // namespace streamfuse::detail
