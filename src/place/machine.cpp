#include "place/machine.hpp"

#include <algorithm>
#include <bit>

#include "plan/work.hpp"
#include "runtime/registry.hpp"
#include "runtime/team.hpp"

namespace streamfuse::place {

namespace {

/// Each part has a whole table of bins, which the host then adds up.
constexpr std::int64_t most_bins_to_split = 1 << 16;

bool holds(const Access& operand, const runtime::Device& device) {
  if (operand.data != nullptr) return operand.data->is_blank() || operand.data->is_on(device);
  return operand.is_result || (operand.made_on != nullptr ? operand.made_on == &device : device.is_host());
}

}  // namespace

Machine::Machine(std::span<runtime::Device* const> others) : devices{&runtime::host()} {
  for (runtime::Device* device : others) {
    if (!device->is_host() && devices.size() < plan::most_devices) devices.push_back(device);
  }
  for (runtime::Device* device : devices) profiles.push_back(profile(Device(device)));
}

plan::Situation Machine::situation_of(const Task& task, const Work& work) const {
  const ir::Kernel* const kernel = task.launch != nullptr ? &task.launch->kernel : nullptr;
  plan::Situation situation{
      .work = work,
      .needs = task.needs(),
      .result_bytes = (kernel != nullptr && kernel->filters ? plan::kept_share : 1) *
                      static_cast<double>(task.result_bytes),
      .result_goes_home = task.result_goes_home,
      .footprint = task.footprint(),
      .can_split = task.can_split() && !task.needs_one_device &&
                   (kernel == nullptr || task.launch->bins <= most_bins_to_split),
      .scans_twice = kernel != nullptr && kernel->sink == ir::Sink::scan && kernel->fold.size() > 0};

  for (const Access& operand : task.operands) {
    plan::DeviceSet holders = 0;
    for (std::size_t index = 0; index < devices.size(); ++index) {
      if (holds(operand, *devices[index])) holders |= plan::only(index);
    }
    const auto bytes = static_cast<double>(operand.bytes);
    situation.operands.push_back(
        {.bytes = bytes,
         .holders = holders != 0 ? holders : plan::only_host,
         .is_divisible = operand.role == Access::Role::input,
         .is_kept = operand.data != nullptr ? !operand.data->is_pinned : operand.made_on != nullptr,
         .paid = operand.data != nullptr ? operand.data->history.paid.load() : 0});
    if (operand.role == Access::Role::target && (holders & plan::only_host) != 0) {
      situation.result_bytes += bytes;
    }
  }
  for (std::size_t index = 0; index < devices.size(); ++index) {
    if (!task.suits(*devices[index])) situation.barred |= plan::only(index);
  }
  return situation;
}

runtime::Device& Machine::device_for(plan::DeviceSet set) const {
  if (std::has_single_bit(set)) return *devices[std::countr_zero(set)];
  std::vector<runtime::Device*> members;
  for (std::size_t index = 0; index < devices.size(); ++index) {
    if ((set & plan::only(index)) != 0) members.push_back(devices[index]);
  }
  return runtime::team_of(std::move(members));
}

List<Share, 4> Machine::shares_of(const plan::Option& option) const {
  List<Share, 4> shares;
  for (std::size_t index = 0; index < option.fractions.size(); ++index) {
    if (option.fractions[index] > 0) shares.push_back({devices[index], option.fractions[index]});
  }
  return shares;
}

}  // namespace streamfuse::place
