#include "grid.hpp"

#include <algorithm>
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <memory>
#include <numeric>
#include <random>
#include <span>
#include <vector>

#include "sim.hpp"

namespace sim {

Place place;

namespace {

using boost::context::fiber;
using boost::context::stack_context;

constexpr unsigned warp_size = 32;
constexpr std::size_t blocks_in_flight = 6;
/// Turns in a row in which threads only slept.
constexpr int starvation_limit = 200'000;

/// Mapping a stack costs more than most threads do, so stacks are kept.
struct ReusedStacks {
  static std::vector<stack_context>& idle() {
    static auto* const stacks = new std::vector<stack_context>;
    return *stacks;
  }

  static stack_context allocate() {
    if (idle().empty()) return boost::context::protected_fixedsize_stack(512 << 10).allocate();
    const stack_context stack = idle().back();
    idle().pop_back();
    return stack;
  }

  static void deallocate(const stack_context& stack) { idle().push_back(stack); }
};

std::mt19937& generator() {
  static std::mt19937 seeded(setting("STREAMFUSE_SIM_SEED", 1));
  return seeded;
}

std::vector<unsigned> shuffled(unsigned count) {
  std::vector<unsigned> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  std::ranges::shuffle(numbers, generator());
  return numbers;
}

enum class State : std::uint8_t { ready, at_barrier, at_warp_op, finished };

struct Thread {
  fiber own;
  fiber scheduler;
  State state = State::ready;
  int line = 0;
  WarpOp op = WarpOp::ballot;
  unsigned mask = 0;
  unsigned value = 0;
  int distance = 0;
  unsigned result = 0;
};

Thread* running = nullptr;

void suspend(State state) {
  Thread& self = *running;
  self.state = state;
  self.scheduler = std::move(self.scheduler).resume();
}

/// Completes the warp op that `first` waits in, if every live lane of its mask has come to it.
bool complete_warp_op(std::span<Thread> warp, const Thread& first) {
  const auto takes_part = [&](unsigned lane) {
    return (first.mask >> lane & 1) != 0 && warp[lane].state != State::finished;
  };
  unsigned votes = 0;
  for (unsigned lane = 0; lane < warp.size(); ++lane) {
    if (!takes_part(lane)) continue;
    if (warp[lane].state != State::at_warp_op) return false;
    if (warp[lane].op != first.op || warp[lane].mask != first.mask) {
      violation("a warp's lanes are in different calls");
    }
    votes |= (warp[lane].value & 1) << lane;
  }
  for (unsigned lane = 0; lane < warp.size(); ++lane) {
    if (!takes_part(lane)) continue;
    const unsigned source = std::cmp_less(lane, warp[lane].distance) ? lane : lane - warp[lane].distance;
    if (!takes_part(source)) violation("a shuffle reads a lane that takes no part");
    warp[lane].result = first.op == WarpOp::ballot ? votes : warp[source].value;
    warp[lane].state = State::ready;
  }
  return true;
}

class Block {
 public:
  Block(const Entry& entry, unsigned index, unsigned size, const Word* arguments)
      : index_(index),
        threads_(size),
        section_(entry.shared_begin, entry.shared_end),
        shared_(section_.size(), '\x5b') {
    for (Thread& thread : threads_) {
      thread.own = fiber(std::allocator_arg, ReusedStacks(), [&entry, &thread, arguments](fiber&& scheduler) {
        thread.scheduler = std::move(scheduler);
        entry.call(arguments);
        thread.state = State::finished;
        return std::move(thread.scheduler);
      });
    }
  }

  bool is_finished() const { return count(State::finished) == threads_.size(); }

  /// Each warp in turn runs as far ahead as it can. Returns whether any thread passed a barrier or ended.
  bool take_turn() {
    std::ranges::copy(shared_, section_.begin());
    place.block.x = index_;
    const std::size_t finished = count(State::finished);
    for (const unsigned warp : shuffled((threads_.size() + warp_size - 1) / warp_size)) {
      run_warp(warp * warp_size);
    }
    std::ranges::copy(section_, shared_.begin());
    return (count(State::ready) == 0 && open_barrier()) || count(State::finished) > finished;
  }

 private:
  std::size_t count(State state) const { return std::ranges::count(threads_, state, &Thread::state); }

  void run_warp(unsigned first) {
    const auto warp =
        std::span(threads_).subspan(first, std::min<std::size_t>(warp_size, threads_.size() - first));
    const std::vector<unsigned> lanes = shuffled(warp.size());
    for (;;) {
      for (const unsigned lane : lanes) {
        if (warp[lane].state != State::ready) continue;
        place.thread.x = first + lane;
        running = &warp[lane];
        running->own = std::move(running->own).resume();
      }
      const auto waiting = std::ranges::find(warp, State::at_warp_op, &Thread::state);
      if (waiting == warp.end() || !complete_warp_op(warp, *waiting)) return;
    }
  }

  bool open_barrier() {
    if (count(State::at_warp_op) > 0) violation("a warp op waits for lanes that wait at a barrier");
    int line = 0;
    for (Thread& thread : threads_) {
      if (thread.state != State::at_barrier) continue;
      if (line != 0 && thread.line != line) {
        violation("threads wait at different barriers, on lines {} and {}", line, thread.line);
      }
      line = thread.line;
      thread.state = State::ready;
    }
    return line != 0;
  }

  unsigned index_;
  std::vector<Thread> threads_;
  std::span<char> section_;
  std::vector<char> shared_;
};

}  // namespace

void barrier(int line) {
  running->line = line;
  suspend(State::at_barrier);
}

unsigned warp_op(WarpOp op, unsigned mask, unsigned value, int distance) {
  if ((mask >> (place.thread.x % warp_size) & 1) == 0) violation("a lane is not in its own mask");
  running->op = op;
  running->mask = mask;
  running->value = value;
  running->distance = distance;
  suspend(State::at_warp_op);
  return running->result;
}

void pause() { suspend(State::ready); }

void run_grid(const Entry& entry, unsigned blocks, unsigned threads, const Word* arguments) {
  place.grid.x = blocks;
  std::vector<unsigned> waiting = shuffled(blocks);
  std::vector<std::unique_ptr<Block>> resident;
  for (int idle_turns = 0; !waiting.empty() || !resident.empty();) {
    for (; !waiting.empty() && resident.size() < blocks_in_flight; waiting.pop_back()) {
      resident.push_back(std::make_unique<Block>(entry, waiting.back(), threads, arguments));
    }
    const auto chosen = resident.begin() + static_cast<std::ptrdiff_t>(generator()() % resident.size());
    idle_turns = (*chosen)->take_turn() ? 0 : idle_turns + 1;
    if (idle_turns > starvation_limit) violation("every resident block waits for something that never comes");
    if ((*chosen)->is_finished()) resident.erase(chosen);
  }
}

}  // namespace sim
