#include "place/chooser.hpp"

#include <pthread.h>

#include <algorithm>
#include <cmath>
#include <streamfuse/error.hpp>

#include "base/fork.hpp"
#include "base/settings.hpp"
#include "runtime/registry.hpp"

namespace streamfuse::place {

namespace {

/// Elements times instructions. No GPU launches as quickly as the host does the first, and the second is
/// not worth counting as large work.
constexpr double tiny_effort = 1 << 15;
constexpr double small_effort = 1 << 21;
/// Opening the drivers takes some tenths of a second, so it waits until large launches would have taken
/// this long on an ordinary CPU.
constexpr double seconds_before_waking = 0.5;
constexpr double large_launch_seconds = 50e-6;
constexpr std::size_t most_accounts = 4096;

thread_local Chooser* current = nullptr;
std::atomic<bool> has_no_gpu = false;
/// Set when a GPU is first chosen.
std::atomic<const Machine*> in_use = nullptr;
std::atomic<plan::DeviceSet> ever_chosen = 0;

const Profile& ordinary_cpu() {
  static const auto* const profile =
      new Profile{.device = {.name = "cpu", .is_cpu = true, .compute_units = 1},
                  .bandwidth = {{1, 30e9}},
                  .arithmetic = {100e9, 50e9, 100e9, 50e9},
                  .sort_rate = {{1, 300e6}},
                  .search_rate = {{1, 100e6}},
                  .scan_rate = 4e9,
                  .scatter_rate = 2e9,
                  .float32_product_rate = 300e9,
                  .float64_product_rate = 150e9};
  return *profile;
}

double effort_of(const Task& task) {
  if (task.launch == nullptr) {
    return task.sort != nullptr ? 64 * static_cast<double>(task.sort->size)
                                : task.routine->operations.total();
  }
  const runtime::Launch& launch = *task.launch;
  if (launch.kernel.has_loop()) return INFINITY;
  return static_cast<double>(launch.size) * static_cast<double>(launch.row_size) *
         static_cast<double>(launch.kernel.body.code.size());
}

bool is_all_on_host(const Task& task) {
  return (task.required == nullptr || task.required->is_host()) &&
         std::ranges::all_of(task.operands, [](const Access& each) {
           return each.data == nullptr || each.data->is_on_host();
         });
}

/// However small it is, work that only the host can do is a reason for its data to stay there.
bool may_skip_model(const Task& task) { return is_all_on_host(task) && !task.needs_host(); }

/// Null if there is no GPU.
const Machine* find_gpus() {
  const OuterLock lock;
  static const Machine* const machine = [] {
    const std::vector<runtime::Device*> gpus = usable_devices(false);
    return gpus.empty() ? nullptr : new Machine(gpus);
  }();
  has_no_gpu = machine == nullptr;
  return machine;
}

/// A child process cannot use its parent's GPUs, and must not lose arrays that nobody asked to put there.
void prepare_for_fork() {
  try {
    runtime::Data::bring_automatic_home();
  } catch (const Error&) {
    // Whatever is left behind gives the child a clear error.
    return;
  }
}

void note_choice(const Machine& machine, plan::DeviceSet devices) {
  if (in_use.exchange(&machine) == nullptr) {
    pthread_atfork(prepare_for_fork, nullptr, [] {
      ever_chosen = 0;
      has_no_gpu = true;
    });
  }
  ever_chosen |= devices;
}

void add_within(std::atomic<double>& share, double change, double least, double most) {
  share = std::clamp(share + change, std::min<double>(least, share), most);
}

}  // namespace

Chooser& Chooser::of_this_thread() {
  // A global's destructor may still compute after this thread's own objects have gone.

  thread_local const std::unique_ptr<Chooser*, void (*)(Chooser**)> ending(
      &current, [](Chooser** own) { delete std::exchange(*own, nullptr); });
  if (current == nullptr) current = new Chooser;
  return *current;
}

bool Chooser::is_plainly_for_host(const Task& task) {
  return has_no_gpu.load(std::memory_order_relaxed) ||
         (effort_of(task) < tiny_effort && may_skip_model(task));
}

void Chooser::wait_for_chosen() {
  if (const plan::DeviceSet devices = ever_chosen) in_use.load()->device_for(devices).wait();
}

void Chooser::wake() {
  machine_ = find_gpus();
  is_awake_ = true;
}

bool Chooser::stays_asleep(const Task& task) {
  if (is_awake_) return false;
  if (settings().profiles.empty() && is_all_on_host(task)) {
    if (effort_of(task) < small_effort) return true;
    const double seconds = predict_run(task.work(), ordinary_cpu());
    if (seconds > large_launch_seconds) large_work_seconds_ += seconds;
    if (large_work_seconds_ < seconds_before_waking) return true;
  }
  wake();
  return false;
}

Chooser::Account& Chooser::account_of(const Task& task) {
  const std::uint64_t identity = task.identity();
  if (accounts_.size() == most_accounts && !accounts_.contains(identity)) accounts_.clear();
  return accounts_[identity];
}

plan::Situation Chooser::situation_of(const Task& task, const Work& work, const Machine& machine) {
  plan::Situation situation = machine.situation_of(task, work);
  Account& account = account_of(task);
  situation.return_paid = *account.return_paid;
  for (std::size_t index = 0; index < machine.devices.size(); ++index) {
    const runtime::Device* const device = machine.devices[index];
    situation.setups.push_back({start_paid_[device], account.compile_paid[device]});
    const bool is_other = task.required != nullptr && task.required != device;
    if (is_other || std::ranges::count(account.failed, device) > 0) situation.barred |= plan::only(index);
  }
  return situation;
}

Route Chooser::choose(const Task& task) {
  if (stays_asleep(task) || machine_ == nullptr) return {&runtime::host()};
  const Work work = task.work();
  const double on_host = predict_run(work, machine_->profiles.front());
  const auto starts_later = [&](const Profile& gpu) { return gpu.launch_seconds >= on_host; };
  if (may_skip_model(task) && std::ranges::all_of(std::span(machine_->profiles).subspan(1), starts_later)) {
    return {&runtime::host()};
  }

  const std::vector<plan::Option> options =
      plan::list_options(situation_of(task, work, *machine_), machine_->profiles);
  const plan::Option& chosen = plan::choose(options);
  Route route{&machine_->device_for(chosen.devices), machine_->shares_of(chosen), pay(task, chosen, options),
              account_of(task).return_paid};
  if (chosen.devices != plan::only_host) note_choice(*machine_, chosen.devices);
  for (std::size_t index = 1; index < machine_->devices.size(); ++index) {
    if ((chosen.devices & plan::only(index)) != 0) note_use(task, *machine_->devices[index]);
  }
  return route;
}

double Chooser::pay(const Task& task, const plan::Option& chosen, std::span<const plan::Option> options) {
  const plan::Payment payment = plan::payment_for(chosen, options);
  pay_setup(task, payment);

  const bool stays_home = chosen.in_parts || chosen.devices == plan::only_host;
  const runtime::Device& memory = stays_home ? runtime::host() : machine_->device_for(chosen.devices);
  std::atomic<double>& return_paid = *account_of(task).return_paid;
  // What a GPU saves can pay for two returns, so that reading a result now and then does not end a loop's
  // stay.
  add_within(
      return_paid,
      stays_home ? std::clamp(payment.moves_share, 0.0, 1.0) : plan::returns_saved(chosen, options.front()),
      -1, 2);

  double paid_bytes = 0;
  double bytes = 0;
  for (const Access& operand : task.operands) {
    if (operand.data != nullptr && operand.data->is_blank()) continue;
    bytes += static_cast<double>(operand.bytes);
    if (operand.data == nullptr) continue;
    runtime::History& history = operand.data->history;
    add_within(history.paid, operand.data->is_on(memory) ? payment.moves_share : -1, 0, 1);
    paid_bytes += history.paid * static_cast<double>(operand.bytes);
    // Its maker would do well to stay at home too.
    if (stays_home && !operand.data->is_on_host()) {
      history.note_forced_return();
    } else if (stays_home && payment.moves_share < 0 && history.return_paid) {
      add_within(*history.return_paid, std::max(payment.moves_share, -1.0), -1, 2);
    }
  }
  return paid_bytes / std::max({bytes, static_cast<double>(task.result_bytes), 1.0});
}

void Chooser::pay_setup(const Task& task, const plan::Payment& payment) {
  double seconds = payment.setup_seconds;
  const auto pay_for = [&](double& paid, double cost) {
    const double part = std::clamp(cost - paid, 0.0, seconds);
    paid += part;
    seconds -= part;
  };
  for (std::size_t index = 1; seconds > 0 && index < machine_->devices.size(); ++index) {
    if ((payment.towards & plan::only(index)) == 0) continue;
    pay_for(start_paid_[machine_->devices[index]], machine_->profiles[index].start_seconds);
    pay_for(account_of(task).compile_paid[machine_->devices[index]],
            machine_->profiles[index].compile_seconds);
  }
}

void Chooser::note_use(const Task& task, const runtime::Device& device) {
  if (!is_measuring()) start_paid_[&device] = account_of(task).compile_paid[&device] = INFINITY;
}

void Chooser::note_failure(const Task& task, const runtime::Device& device) {
  std::vector<const runtime::Device*>& failed = account_of(task).failed;
  failed.insert(failed.end(), device.members().begin(), device.members().end());
  failed.push_back(&device);
  std::erase(failed, &runtime::host());
  // Waiting for it would fail too.
  for (std::size_t index = 1; index < machine_->devices.size(); ++index) {
    if (std::ranges::count(failed, machine_->devices[index]) > 0) ever_chosen &= ~plan::only(index);
  }
}

}  // namespace streamfuse::place

void streamfuse::Device::wait() const { is_auto() ? place::Chooser::wait_for_chosen() : device_->wait(); }
