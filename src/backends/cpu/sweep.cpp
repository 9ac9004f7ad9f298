#include "backends/cpu/sweep.hpp"

#include <cstddef>

#include "backends/cpu/frame.hpp"
#include "backends/cpu/shuffles.hpp"

namespace streamfuse::cpu {

Sweep::Sweep(Code& code, int lanes, ir::Source source, std::span<const ir::Port> inputs,
             std::span<const ir::Port> outputs)
    : code_(code),
      lanes_(lanes),
      source_(source),
      count_(code.frame_number(offsetof(Frame, count))),
      whole_(code.binary("and", count_, -lanes)),
      position_(code.variable(like(count_, 0))),
      parent_(code.variable(code.frame_number(offsetof(Frame, parent)))) {
  const auto open = [&](const ir::Port& port, const Pointer& base, std::size_t start) {
    return Stream{port, code.offset(base, code.frame_number(start), port.itemsize()),
                  code.stack_memory(lanes * port.itemsize())};
  };
  for (const ir::Port& port : inputs) {
    const Pointer base = code.frame_pointer(offsetof(Frame, inputs), inputs_.size());
    if (source == ir::Source::expansion) {
      inputs_.push_back({port, base});
      continue;
    }
    const Stream& input = inputs_.emplace_back(open(port, base, offsetof(Frame, first)));
    code.line("call void @llvm.memset.p0.i64(ptr {}, i8 0, i64 {}, i1 0)", input.tail,
              lanes * port.itemsize());
    copy_tail(input.tail, code.offset(input.start, whole_, port.itemsize()), port);
  }
  for (const ir::Port& port : outputs) {
    outputs_.push_back(open(port, code.frame_pointer(offsetof(Frame, outputs), outputs_.size()),
                            offsetof(Frame, output_start)));
  }
}

void Sweep::copy_tail(const Pointer& to, const Pointer& from, const ir::Port& port) {
  const Value bytes =
      code_.binary("mul", code_.binary("sub", count_, whole_), static_cast<std::int64_t>(port.itemsize()));
  code_.line("call void @llvm.memcpy.p0.p0.i64(ptr {}, ptr {}, {}, i1 0)", to, from, bytes);
}

Pointer Sweep::address(const Stream& stream) {
  const Value position = code_.get(position_);
  const Pointer in_place = code_.offset(stream.start, position, stream.port.itemsize());
  return code_.assign("select {}, ptr {}, ptr {}", code_.binary("icmp slt", position, whole_), in_place,
                      stream.tail);
}

void Sweep::run(const std::function<void(const Step&)>& body, int most_steps) {
  const Value end = most_steps == 0
                        ? count_
                        : code_.intrinsic("smin", {count_, code_.binary("add", code_.get(position_),
                                                                        std::int64_t{most_steps} * lanes_)});
  code_.repeat_while(
      [&] { return code_.binary("icmp slt", code_.get(position_), end); },
      [&] {
        const Value position = code_.get(position_);
        const Value first_index = code_.binary("add", code_.frame_number(offsetof(Frame, first)), position);
        body({code_.first_lanes(code_.binary("sub", count_, position), lanes_),
              code_.binary("add", code_.broadcast(first_index, lanes_), lane_numbers(Type::int64, lanes_)),
              source_ == ir::Source::expansion ? read_parents(first_index) : read_in_order()});
        code_.set(position_, code_.binary("add", position, lanes_));
      });
}

/// The hardware's prefetcher alone leaves some of these loops at a third of the memory's speed.
Values Sweep::read_in_order() {
  const std::size_t ahead = 8192 / std::clamp<std::size_t>(inputs_.size(), 1, 8);
  Values words;
  for (const Stream& input : inputs_) {
    const Pointer from = address(input);
    code_.prefetch(from, lanes_ * input.port.itemsize(), ahead);
    const Values loaded = load_elements(code_, from, input.port, lanes_);
    words.insert(words.end(), loaded.begin(), loaded.end());
  }
  return words;
}

/// No parent is childless, so a vector's parents lie within one vector's width. They are found by a
/// binary search in a register, and read with a plain load and a permutation, not a gather.
Values Sweep::read_parents(const Value& first_index) {
  const Value parent = code_.get(parent_);
  const Value next = code_.binary("add", parent, 1);
  const Value numbers = lane_numbers(Type::int32, lanes_);
  const Value later = code_.binary("sub", code_.frame_number(offsetof(Frame, parents)), next);
  const Value later_here = code_.convert(code_.intrinsic("smin", {later, like(later, lanes_)}), Type::int32);
  const Value exists = code_.binary("icmp slt", numbers, code_.broadcast(later_here, lanes_));

  // The lane at which each later parent starts.
  const Value starts =
      code_.load(code_.offset(inputs_.front().start, next, sizeof(std::int64_t)), Type::int64, lanes_);
  const Value distance = code_.binary("sub", starts, code_.broadcast(first_index, lanes_));
  const Value reached = code_.binary("and", exists, code_.binary("icmp sle", distance, lanes_));
  const Value start_lane = code_.select(reached, code_.convert(distance, Type::int32), like(numbers, lanes_));
  code_.set(parent_, code_.binary("add", parent, code_.count_set(reached)));

  Value owner = like(numbers, 0);
  for (int step = lanes_ / 2; step > 0; step /= 2) {
    const Value probe = permute(code_, start_lane, code_.binary("add", owner, step - 1));
    owner = code_.select(code_.binary("icmp sle", probe, numbers), code_.binary("add", owner, step), owner);
  }
  Values words;
  for (const Stream& input : inputs_) {
    for (const Value& word :
         load_elements(code_, code_.offset(input.start, parent, input.port.itemsize()), input.port, lanes_)) {
      words.push_back(permute(code_, word, owner));
    }
  }
  return words;
}

void Sweep::store(const Values& words) {
  const Value streaming = code_.binary("icmp ne", code_.frame_number(offsetof(Frame, streaming)), 0);
  auto next = words.begin();
  for (const Stream& output : outputs_) {
    store_elements(code_, address(output), {next, next + output.port.width}, streaming);
    next += output.port.width;
  }
}

void Sweep::finish() {
  for (const Stream& output : outputs_) {
    copy_tail(code_.offset(output.start, whole_, output.port.itemsize()), output.tail, output.port);
  }
  // Streaming stores are not ordered with the store that tells other threads of them.
  code_.when(code_.binary("icmp ne", code_.frame_number(offsetof(Frame, streaming)), 0),
             [&] { code_.line("fence seq_cst"); });
}

}  // namespace streamfuse::cpu
