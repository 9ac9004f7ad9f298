#include "place/task.hpp"

#include <algorithm>

#include "place/sort_in_parts.hpp"
#include "plan/work.hpp"

namespace streamfuse::place {

Work Task::work() const {
  if (launch == nullptr) return sort != nullptr ? plan::work_of(*sort) : *routine;
  List<std::size_t> table_bytes;
  for (const Access& table : operands.subspan(launch->kernel.inputs.size())) {
    table_bytes.push_back(table.bytes);
  }
  return plan::work_of(*launch, table_bytes);
}

ir::Needs Task::needs() const {
  if (launch != nullptr) return ir::needs_of(launch->kernel);
  // A sort looks only at its keys' bits.
  if (sort != nullptr) return {};
  return {.float64 = routine->operations.float64 > 0, .subnormals = routine->operations.float32 > 0};
}

std::uint64_t Task::identity() const {
  if (launch != nullptr) return launch->kernel.hash().low;
  return static_cast<std::uint64_t>(sort != nullptr ? Work::Kind::sort : routine->kind);
}

double Task::footprint() const {
  if (sort != nullptr) return static_cast<double>(sort_footprint(*sort));
  auto bytes = static_cast<double>(result_bytes);
  for (const Access& operand : operands) bytes += static_cast<double>(operand.bytes);
  return bytes;
}

bool Task::can_split() const {
  return sort != nullptr || (launch != nullptr && launch->kernel.source != ir::Source::rows);
}

bool Task::needs_host() const {
  const auto must_stay = [](const Access& each) {
    return each.role == Access::Role::target && each.data != nullptr && each.data->is_pinned;
  };
  return (launch != nullptr && launch->kernel.in_order) || std::ranges::any_of(operands, must_stay);
}

bool Task::suits(const runtime::Device& device) const {
  if (!device.is_host() && needs_host()) return false;
  return launch == nullptr || launch->kernel.scatter == ir::Scatter::none ||
         device.can_scatter(launch->kernel.scatter, launch->kernel.outputs.back().word);
}

}  // namespace streamfuse::place
