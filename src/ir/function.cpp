#include "ir/function.hpp"

#include <algorithm>

#include "base/fail.hpp"

namespace streamfuse::ir {

bool Function::uses(Id id) const {
  const auto reads = [&](const Instruction& each) { return std::ranges::count(each.inputs(), id) > 0; };
  return std::ranges::count(results, id) > 0 || std::ranges::any_of(code, reads);
}

std::int64_t Function::cost() const {
  constexpr int log_iterations = 8;
  std::int64_t total = 0;
  int depth = 0;
  for (const Instruction& instruction : code) {
    if (instruction.op == Op::begin_loop || instruction.op == Op::begin_count) ++depth;
    if (instruction.op == Op::end_loop) --depth;
    total += std::int64_t{info(instruction.op).cost} << (log_iterations * std::min(depth, 3));
  }
  return total;
}

Id Function::region_end(Id id) const {
  for (int depth = 1; depth > 0;) {
    const Op op = code[++id].op;
    depth += static_cast<int>(opens_region(op)) - static_cast<int>(closes_region(op));
  }
  return id;
}

void raise_fault(FaultKind kind, std::int64_t value, std::int64_t limit) {
  if (kind == FaultKind::negative_count) {
    fail(ErrorKind::value,
         "expand: a count cannot be negative, but one is {}; filter those items out, or use "
         "sf::max(count, 0)",
         value);
  }
  fail(ErrorKind::index,
       "table lookup: index {} is out of range for length {}; guard it with sf::when or a filter", value,
       limit);
}

}  // namespace streamfuse::ir
