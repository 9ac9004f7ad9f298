#include "place/explain.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "place/placement.hpp"
#include "runtime/registry.hpp"

namespace streamfuse::place {

namespace {

std::string format_time(double seconds) {
  if (seconds < 0.9995e-3) return fmt::format("{:.3g} us", seconds * 1e6);
  return seconds < 0.9995 ? fmt::format("{:.3g} ms", seconds * 1e3) : fmt::format("{:.1f} s", seconds);
}

std::string format_shares(std::span<const Share> shares) {
  std::vector<std::string> parts;
  for (const Share& share : shares) {
    parts.push_back(fmt::format("{:.0f}% on {}", 100 * share.fraction, share.device->info().name));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string label(const Machine& machine, const plan::Option& option) {
  const bool in_chunks = option.in_parts && std::has_single_bit(option.devices);
  return machine.device_for(option.devices).info().name + (in_chunks ? " in chunks" : "");
}

std::string describe(const Machine& machine, const plan::Option& option) {
  if (option.run == 0) return fmt::format("never, since {}", option.refusal);
  std::string text =
      fmt::format("{} (upload {}, run {}, download {}", format_time(option.total()),
                  format_time(option.upload), format_time(option.run), format_time(option.download));
  if (option.in_parts) text += ", overlapped";
  if (option.setup_due > 0) text += ", start and compile " + format_time(option.setup_due);
  if (option.moves_due < option.moves) {
    text +=
        fmt::format(", less {} that earlier runs have paid", format_time(option.moves - option.moves_due));
  }
  text += ')';
  if (!std::has_single_bit(option.devices)) text += ", with " + format_shares(machine.shares_of(option));
  if (!option.refusal.empty()) text += fmt::format(", but {}", option.refusal);
  return text;
}

/// To two digits, since it is a prediction.
std::int64_t rounded(double number) {
  const double unit = std::max(std::pow(10, std::floor(std::log10(number)) - 1), 1.0);
  return std::llround(std::round(number / unit) * unit);
}

}  // namespace

std::string Explainer::explain(const Task& task) {
  const Work work = task.work();
  std::string text =
      fmt::format("  arithmetic intensity: {}\n",
                  work.bytes > 0 ? fmt::format("{:.2f} operations for each byte", work.intensity())
                                 : "unbounded, since it touches no memory");
  if (task.named.is_auto()) return text + explain_choice(task, work);
  const Route route = named_route(task);
  note(*route.device, !route.shares.empty());
  if (route.shares.size() == 1) text += "  in chunks, since the device cannot hold it all\n";
  if (route.shares.size() > 1) text += fmt::format("  split, with {}\n", format_shares(route.shares));
  return text;
}

std::string Explainer::explain_choice(const Task& task, const Work& work) {
  Chooser& chooser = Chooser::of_this_thread();
  chooser.wake();
  const Machine& machine = machine_ ? *machine_ : machine_.emplace(usable_devices(true));
  const plan::Situation situation = chooser.situation_of(task, work, machine);
  const std::vector<plan::Option> options = plan::list_options(situation, machine.profiles);
  std::string text;
  for (const plan::Option& option : options) {
    text += fmt::format("  predicted on {}: {}\n", label(machine, option), describe(machine, option));
  }

  const plan::Option& chosen = plan::choose(options);
  note(machine.device_for(chosen.devices), chosen.in_parts);
  text += fmt::format("  choice: {}", label(machine, chosen));
  const auto change = plan::find_break_even(situation, machine.profiles);
  text += change ? fmt::format("; it would be {} at about {} elements\n", label(machine, change->option),
                               rounded(change->elements))
                 : ", at any size\n";
  if (const plan::Payment payment = plan::payment_for(chosen, options); payment.saving > 0) {
    text += fmt::format("  repeated, it would move to {}, which saves {} each time\n",
                        machine.device_for(payment.towards).info().name, format_time(payment.saving));
  }
  return text;
}

void Explainer::note(runtime::Device& device, bool in_parts) {
  memory_ = in_parts ? &runtime::host() : &device;
  if (std::ranges::count(names_, device.info().name) == 0) names_.push_back(device.info().name);
}

Access Explainer::last_result(std::size_t bytes, Access::Role role) const {
  Access operand(nullptr, bytes, role);
  operand.made_on = memory_;
  return operand;
}

std::string Explainer::device_names(Device named) const {
  if (names_.empty() || !named.is_auto()) return runtime::place_of(named).info().name;
  return fmt::to_string(fmt::join(names_, " and "));
}

}  // namespace streamfuse::place
