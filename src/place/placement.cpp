#include "place/placement.hpp"

#include <algorithm>

#include "place/sort_in_parts.hpp"
#include "place/work_log.hpp"
#include "runtime/counters.hpp"
#include "runtime/registry.hpp"

namespace streamfuse::place {

namespace {

Route in_chunks(runtime::Device& gpu) { return {&gpu, {Share{&gpu, 1}}}; }

/// A filter finds out how much room it needs.
bool fits(const Task& task, const DeviceInfo& device) {
  const std::size_t unsure = task.launch != nullptr && task.launch->kernel.filters ? task.result_bytes : 0;
  std::size_t largest = task.result_bytes - unsure;
  for (const Access& operand : task.operands) largest = std::max(largest, operand.bytes);
  return largest <= device.largest_buffer_bytes &&
         task.footprint() - static_cast<double>(unsure) <= static_cast<double>(device.memory_bytes);
}

Route single_route(const Task& task, runtime::Device& device) {
  if (device.is_host() || !task.can_run_in_chunks() || fits(task, device.info())) return {&device};
  return in_chunks(device);
}

/// The members that can keep the promises share it. If none can, the first says why.
Route team_route(const Task& task, std::span<runtime::Device* const> members) {
  if (task.needs_host()) return {&runtime::host()};
  const ir::Needs needs = task.needs();
  double table_bytes = 0;
  for (const Access& each : task.operands) {
    table_bytes += each.role == Access::Role::input ? 0 : static_cast<double>(each.bytes);
  }
  std::vector<runtime::Device*> able;
  std::ranges::copy_if(members, std::back_inserter(able), [&](const runtime::Device* member) {
    return task.suits(*member) && needs.missing_from(member->info()).empty() &&
           2 * table_bytes <= static_cast<double>(member->info().memory_bytes);
  });
  if (able.size() < 2 || !task.can_split()) {
    return single_route(task, able.empty() ? *members.front() : *able.front());
  }

  const Machine machine(able);
  const plan::DeviceSet all = ~plan::DeviceSet{0} >> (plan::most_devices - machine.devices.size());
  const plan::Option option = plan::share_out(machine.situation_of(task, task.work()), machine.profiles,
                                              able.front()->is_host() ? all : all & ~plan::only_host);
  return {&machine.device_for(option.devices), machine.shares_of(option)};
}

}  // namespace

Route named_route(const Task& task) {
  runtime::Device& named = *task.named.get();
  return named.members().empty() ? single_route(task, named) : team_route(task, named.members());
}

Route route_for(const Task& task) {
  runtime::Device& host = runtime::host();
  if (task.named.is_auto() ? Chooser::is_plainly_for_host(task) : task.named.get() == &host) return {&host};
  if (task.named.is_auto()) return Chooser::of_this_thread().choose(task);
  Route route = named_route(task);
  if (!route.device->is_host()) Chooser::of_this_thread().note_use(task, *route.device);
  return route;
}

bool reroute(const Task& task, Route& route, const Error& error) {
  if (route.device == &runtime::host()) return false;
  if (task.named.is_auto() && (error.kind() == ErrorKind::memory || error.kind() == ErrorKind::device)) {
    if (error.kind() == ErrorKind::device) Chooser::of_this_thread().note_failure(task, *route.device);
    route = {&runtime::host()};
    return true;
  }
  if (error.kind() != ErrorKind::memory || !route.shares.empty() || !task.can_run_in_chunks()) return false;
  route = in_chunks(*route.device);
  return true;
}

Shared<runtime::Data> allocate_blank(Device named, std::size_t bytes) {
  Shared<runtime::Data> data =
      make_for(named, bytes, [&](runtime::Device& memory) { return memory.allocate(bytes); });
  data->declare_blank();
  return data;
}

Attempt::Attempt(const Task& task, const Route& route)
    : task_(task), route_(route), leases_(route.shares.empty() ? *route.device : runtime::host()) {}

void Attempt::hold_operands() {
  if (holds_operands_) return;
  const std::size_t inputs = task_.launch->kernel.inputs.size();
  for (const Access& operand : is_in_parts() ? task_.operands.first(inputs) : task_.operands) {
    handles_.push_back(operand.handle(leases_));
    if (operand.role == Access::Role::target) adopt(*operand.data);
  }
  if (is_in_parts()) {
    parts_ = std::make_unique<Parts>(*task_.launch, task_.operands.subspan(inputs), route_.shares);
  }
  holds_operands_ = true;
}

runtime::Outcome Attempt::run(const ir::Kernel& kernel, std::span<void* const> outputs) {
  hold_operands();
  const runtime::Launch& sizes = *task_.launch;
  const std::span<void* const> handles = handles_.view();
  const std::size_t inputs = kernel.inputs.size();
  const runtime::Launch launch{
      kernel,  sizes.size,     sizes.parents, handles.first(inputs), handles.subspan(inputs),
      outputs, sizes.row_size, sizes.bins};
  runtime::tally.launches.fetch_add(1, std::memory_order_relaxed);
  runtime::Outcome outcome = parts_ ? parts_->run(launch) : route_.device->run(launch);
  if (is_logging()) {
    log({.named = task_.named, .operands = task_.operands, .launch = &launch}, outcome.count, device());
  }
  return outcome;
}

void Attempt::sort(const runtime::KeySort& sort) {
  is_in_parts() ? sort_in_parts(sort, route_.shares) : route_.device->sort(sort);
  count_routine();
}

void Attempt::count_routine(std::int64_t launches) {
  runtime::tally.launches += launches;
  if (is_logging()) log(task_, 0, device());
}

Shared<runtime::Data> Attempt::result(runtime::Buffer buffer, std::size_t bytes) const {
  Shared<runtime::Data> data = share<runtime::Data>(memory(), std::move(buffer), bytes);
  adopt(*data);
  return data;
}

void Attempt::adopt(runtime::Data& result) const {
  if (!route_.return_paid) return;
  result.history.paid = route_.paid;
  result.history.return_paid = route_.return_paid;
}

}  // namespace streamfuse::place
