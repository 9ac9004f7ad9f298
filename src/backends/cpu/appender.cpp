#include "backends/cpu/appender.hpp"

#include <algorithm>

#include "backends/cpu/frame.hpp"

namespace streamfuse::cpu {

namespace {

constexpr std::int64_t most_gathered = 1024;
constexpr std::size_t item_bytes = sizeof(std::uint32_t);

}  // namespace

Appender::Appender(Code& code, const ir::Kernel& kernel)
    : code_(code), is_alone_(kernel.rows == ir::RowCode::synchronized) {
  const auto first = std::ranges::find(kernel.body.code, ir::Op::append, &ir::Instruction::op);
  if (first == kernel.body.code.end()) return;
  queue_ = code.frame_pointer(offsetof(Frame, tables), first->slot());
  mask_ = code.load(word(ir::Queue::mask), Type::uint32);
  gathered_ = code.stack_memory(most_gathered * item_bytes);
  count_ = code.variable(literal(Type::int64, 0));
}

Pointer Appender::item_at(const Value& position) {
  return code_.offset(word(ir::Queue::items),
                      code_.convert(code_.binary("and", position, mask_), Type::int64), item_bytes);
}

void Appender::append(const Value& item) {
  if (is_alone_) {
    const Value tail = code_.load(word(ir::Queue::tail), Type::uint32);
    code_.store(item_at(tail), item);
    code_.store(word(ir::Queue::tail), code_.binary("add", tail, 1));
    return;
  }
  code_.store(code_.offset(gathered_, code_.get(count_), item_bytes), item);
  code_.set(count_, code_.binary("add", code_.get(count_), 1));
  code_.when(code_.binary("icmp eq", code_.get(count_), most_gathered), [&] { flush(); }, true);
}

void Appender::flush() {
  if (queue_.empty() || is_alone_) return;
  const Value count = code_.get(count_);
  const Value tail = code_.atomic("add", word(ir::Queue::tail), code_.convert(count, Type::uint32));
  const Variable next = code_.variable(like(count, 0));
  code_.repeat_while([&] { return code_.binary("icmp slt", code_.get(next), count); },
                     [&] {
                       const Value index = code_.get(next);
                       code_.store(item_at(code_.binary("add", tail, code_.convert(index, Type::uint32))),
                                   code_.load(code_.offset(gathered_, index, item_bytes), Type::uint32));
                       code_.set(next, code_.binary("add", index, 1));
                     });
  code_.set(count_, like(count, 0));
}

}  // namespace streamfuse::cpu
