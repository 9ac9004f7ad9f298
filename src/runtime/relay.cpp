#include "runtime/relay.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace streamfuse::runtime {
namespace {

/// About the time of one block: a longer wait means that its thread is not running.
constexpr std::chrono::microseconds longest_spin(50);

}  // namespace

/// Runs of equal length join, as in a binary counter, so that floats are added pairwise.
List<Bits> Relay::fold_in(List<Bits> run) {
  for (std::int64_t before = turn_; before % 2 == 1; before /= 2) {
    interpreter_.combine(runs_.back().own, run);
    run = std::move(runs_.back().own);
    runs_.pop_back();
  }
  List<Bits> so_far = runs_.empty() ? run : runs_.back().so_far;
  if (!runs_.empty()) interpreter_.combine(so_far, run);
  runs_.push_back({std::move(run), so_far});
  return so_far;
}

void Relay::add(Total& next) {
  Total sum{total_.count + next.count, next.fold.empty() ? next.fold : fold_in(next.fold)};
  next = std::exchange(total_, std::move(sum));
  ++turn_;
}

void Relay::add_waiting() {
  for (;;) {
    const auto next = std::ranges::find(waiting_, turn_.load(), &Arrival::block);
    if (next == waiting_.end()) return;
    Total& total = *next->total;
    waiting_.erase(next);
    add(total);
    changed_.notify_all();
  }
}

bool Relay::pass(std::int64_t block, Total& total) {
  std::unique_lock lock(mutex_);
  if (first_failure_ < block) return false;
  if (turn_ == block) {
    add(total);
    add_waiting();
    return true;
  }
  waiting_.push_back({block, &total});
  lock.unlock();

  const auto deadline = std::chrono::steady_clock::now() + longest_spin;
  while (std::chrono::steady_clock::now() < deadline) {
    if (turn_ > block) return true;
  }
  lock.lock();
  changed_.wait(lock, [&] { return turn_ > block || first_failure_ < block; });
  return turn_ > block;
}

void Relay::abandon(std::int64_t block) {
  const std::scoped_lock lock(mutex_);
  first_failure_ = std::min(first_failure_, block);
  const auto later =
      std::ranges::remove_if(waiting_, [&](const Arrival& each) { return each.block > block; });
  waiting_.erase(later.begin(), later.end());
  changed_.notify_all();
}

}  // namespace streamfuse::runtime
