#include "ir/divergence.hpp"

#include <algorithm>

namespace streamfuse::ir {

namespace {

bool is_born_varying(const Instruction& instruction, const std::vector<bool>& varies) {
  if (instruction.op == Op::across) return false;
  return instruction.is_spread() ||
         std::ranges::any_of(instruction.inputs(), [&](Id input) { return varies[input]; });
}

}  // namespace

std::vector<bool> find_divergence(const Function& function, std::vector<bool> parameters) {
  std::vector<bool> varies = std::move(parameters);
  varies.resize(function.code.size());
  // A write or a loop's exit marks an earlier instruction, whose users must then be seen again.
  for (bool again = true; again;) {
    again = false;
    const auto mark_earlier = [&](Id id) {
      again = again || !varies[id];
      varies[id] = true;
    };
    std::vector<Id> open;
    for (Id id = 0; id < function.code.size(); ++id) {
      const Instruction& instruction = function.code[id];
      if (is_born_varying(instruction, varies)) varies[id] = true;
      if (opens_region(instruction.op)) open.push_back(id);
      if (closes_region(instruction.op)) open.pop_back();
      if (instruction.op == Op::exit_unless && varies[id]) mark_earlier(open.back());
      if (instruction.op != Op::write) continue;
      const Id variable = instruction.operands[0];
      const auto parts_ways = [&](Id region) { return region > variable && varies[region]; };
      if (varies[id] || std::ranges::any_of(open, parts_ways)) mark_earlier(variable);
    }
  }
  return varies;
}

}  // namespace streamfuse::ir
