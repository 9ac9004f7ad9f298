#include "ir/needs.hpp"

#include <algorithm>

namespace streamfuse::ir {

std::string_view Needs::missing_from(const DeviceInfo& device) const {
  for (const auto& [is_needed, name] : {std::pair{float64, "fp64"},
                                        {subnormals, "subnormals"},
                                        {exact_division, "exact-division"},
                                        {wide_atomics, "int64-atomics"}}) {
    if (is_needed && std::ranges::count(device.features, name) == 0) return name;
  }
  return {};
}

Needs needs_of(const Kernel& kernel) {
  Needs needs;
  for (const Table& table : kernel.captures.tables) needs.float64 |= table.port.word == Type::float64;
  for (const Function* function : kernel.functions()) {
    for (const Instruction& each : function->code) {
      needs.float64 |= each.type == Type::float64;
      needs.wide_atomics |= is_fetch(each.op) && size_of(each.type) == 8;
      if (kernel.fast_math || !is_pure(each.op) || each.op == Op::select || each.op == Op::bit_cast) continue;
      needs.subnormals |= each.type == Type::float32 || function->operand_type(each) == Type::float32;
      needs.exact_division |= each.type == Type::float32 && (each.op == Op::divide || each.op == Op::sqrt);
    }
  }
  return needs;
}

}  // namespace streamfuse::ir
