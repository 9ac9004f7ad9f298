#include "plan/choice.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "plan/work.hpp"

namespace streamfuse::plan {

namespace {

constexpr double margin = 1.05;
constexpr double margin_for_parts = 1.1;
/// Of a GPU's memory, for one launch.
constexpr double usable_memory = 0.9;
/// A launch in parts starts threads, and has at least this many parts for each device.
constexpr double threads_seconds = 150e-6;
constexpr double least_parts = 8;
/// Merging sorted runs, against sorting them all on the host: for two runs, and more for each doubling.
constexpr double least_merge_share = 0.25;
constexpr double merge_share_per_doubling = 0.1;

constexpr std::string_view shares_cores = "it shares the cpu's cores";

class Estimator {
 public:
  Estimator(const Situation& situation, std::span<const Profile> profiles)
      : situation_(situation), profiles_(profiles) {
    for (const Situation::Operand& operand : situation.operands) {
      (operand.is_divisible ? divisible_bytes_ : whole_bytes_) += operand.bytes;
      largest_bytes_ = std::max(largest_bytes_, operand.bytes);
    }
  }

  Option whole(std::size_t device) const {
    const Profile& profile = profiles_[device];
    Option option{.devices = only(device), .refusal = refusal(device)};
    if (option.refusal.empty() && !fits(device)) option.refusal = "it has too little memory";
    if (!option.refusal.empty() && option.refusal != shares_cores) return option;

    option.every_time = option.run = predict_run(situation_.work, profile);
    for (const Situation::Operand& operand : situation_.operands) add_move(option, operand, device);
    option.result_home = predict_download(situation_.result_bytes, profile);
    option.download += option.result_home;
    add_cost(option, option.result_home, !situation_.result_goes_home, situation_.return_paid);
    option.setup_due = setup_due(device);
    return option;
  }

  bool can_take_part(std::size_t device) const {
    return situation_.can_split && refusal(device).empty() &&
           (device == 0 || 2 * whole_bytes_ <= static_cast<double>(profiles_[device].device.memory_bytes));
  }

  /// For one device to do it all in parts.
  double seconds_alone(std::size_t device) const {
    return std::max({run_in_parts(device), predict_upload(divisible_bytes_, profiles_[device]),
                     predict_download(situation_.result_bytes, profiles_[device])});
  }

  Option in_parts(DeviceSet devices) const {
    Option option{.devices = devices, .in_parts = true, .fractions = fractions_for(devices)};
    // The host's cores also copy what the GPUs take to and from the link's buffers.
    double slowest =
        (option.fractions[0] * run_in_parts(0)) + ((1 - option.fractions[0]) * staging_seconds());
    for (std::size_t device = 0; device < profiles_.size(); ++device) {
      if ((devices & only(device)) == 0) continue;
      const Profile& profile = profiles_[device];
      const double share = option.fractions[device];
      const double upload = predict_upload(share * divisible_bytes_, profile);
      const double run = share * run_in_parts(device);
      const double download = predict_download(share * situation_.result_bytes, profile);
      option.upload = std::max(option.upload, upload);
      option.run = std::max(option.run, run);
      option.download = std::max(option.download, download);

      const double longest = std::max({upload, run, download});
      const double each_part = profile.launch_seconds + profile.wait_seconds + profile.link_seconds;
      slowest = std::max(
          slowest, longest + ((upload + run + download - longest) / least_parts) + (least_parts * each_part));
      option.setup_due += setup_due(device);
    }
    const double merge = situation_.work.kind == Work::Kind::sort ? merge_share(option) * run_in_parts(0) : 0;
    option.run += merge;
    option.every_time = threads_seconds + slowest + merge;

    for (const Situation::Operand& operand : situation_.operands) {
      for (std::size_t device = 0; device < profiles_.size(); ++device) {
        if (operand.is_divisible ? device == 0 : (devices & only(device)) != 0) {
          add_move(option, operand, device);
        }
      }
    }
    return option;
  }

 private:
  std::string_view refusal(std::size_t device) const {
    if ((situation_.barred & only(device)) != 0) return "it may not run this";
    if (device == 0) return {};

    const std::string_view missing = situation_.needs.missing_from(profiles_[device].device);
    if (missing.empty()) return profiles_[device].device.is_cpu ? shares_cores : std::string_view();
    return missing == "fp64" ? "it has no fp64" : "its float32 results would differ, outside fast_math";
  }

  bool fits(std::size_t device) const {
    const DeviceInfo& info = profiles_[device].device;
    return device == 0 || (situation_.footprint <= usable_memory * static_cast<double>(info.memory_bytes) &&
                           std::max(largest_bytes_, situation_.result_bytes) <=
                               static_cast<double>(info.largest_buffer_bytes));
  }

  static void add_cost(Option& option, double seconds, bool comes_once, double paid) {
    if (comes_once) {
      option.moves += seconds;
      option.moves_due += seconds * std::max(1 - paid, 0.0);
    } else {
      option.every_time += seconds;
    }
  }

  void add_move(Option& option, const Situation::Operand& operand, std::size_t device) const {
    if ((operand.holders & only(device)) != 0) return;
    const double download = predict_download(operand.bytes, profiles_[std::countr_zero(operand.holders)]);
    const double upload = predict_upload(operand.bytes, profiles_[device]);
    option.download += download;
    option.upload += upload;
    add_cost(option, download + upload, operand.is_kept, operand.paid);
  }

  double setup_due(std::size_t device) const {
    if (device == 0) return 0;
    const Situation::Setup paid =
        device < situation_.setups.size() ? situation_.setups[device] : Situation::Setup();
    return std::max(profiles_[device].start_seconds - paid.start_paid, 0.0) +
           std::max(profiles_[device].compile_seconds - paid.compile_paid, 0.0);
  }

  double run_in_parts(std::size_t device) const {
    return (situation_.scans_twice ? 2 : 1) * predict_run(situation_.work, profiles_[device]);
  }

  /// A GPU sorts at least four runs, each in a quarter of its memory.
  double merge_share(const Option& option) const {
    double runs = 1;
    for (std::size_t device = 1; device < profiles_.size(); ++device) {
      const double fills = option.fractions[device] * situation_.footprint /
                           static_cast<double>(profiles_[device].device.memory_bytes);
      if (fills > 0) runs += 4 * std::max(fills, 1.0);
    }
    return least_merge_share + (merge_share_per_doubling * (std::log2(runs) - 1));
  }

  double staging_seconds() const {
    return 2 * (divisible_bytes_ + situation_.result_bytes) / profiles_[0].memory_bandwidth();
  }

  /// So that all finish together.
  List<double, 4> fractions_for(DeviceSet devices) const {
    constexpr double least_free_time = 0.1;
    List<double, 4> rates(profiles_.size(), 0.0);
    for (std::size_t device = 1; device < profiles_.size(); ++device) {
      if ((devices & only(device)) != 0) rates[device] = 1 / seconds_alone(device);
    }
    double sum = std::accumulate(rates.begin(), rates.end(), 0.0);
    if ((devices & only_host) != 0) {
      rates[0] = std::max(1 - (staging_seconds() * sum), least_free_time) / seconds_alone(0);
      sum += rates[0];
    }
    for (double& rate : rates) rate /= sum;
    return rates;
  }

  const Situation& situation_;
  std::span<const Profile> profiles_;
  double divisible_bytes_ = 0;
  double whole_bytes_ = 0;
  double largest_bytes_ = 0;
};

double with_margin(const Option& option, double seconds) {
  if (!option.refusal.empty()) return INFINITY;
  return seconds * (option.in_parts ? margin_for_parts : option.devices == only_host ? 1 : margin);
}

Situation scaled(Situation situation, double factor) {
  situation.work = plan::scaled(situation.work, factor);
  for (Situation::Operand& operand : situation.operands) {
    // A table that is far smaller than the work is a parameter, and not the data.
    if (operand.is_divisible || 16 * operand.bytes * factor >= situation.work.elements) {
      operand.bytes *= factor;
    }
  }
  situation.result_bytes *= factor;
  situation.footprint *= factor;
  return situation;
}

}  // namespace

std::vector<Option> list_options(const Situation& situation, std::span<const Profile> profiles) {
  const Estimator estimator(situation, profiles);
  std::vector<Option> options;
  List<std::size_t> gpus;
  for (std::size_t device = 0; device < profiles.size(); ++device) {
    options.push_back(estimator.whole(device));
    if (device > 0 && estimator.can_take_part(device)) gpus.push_back(device);
  }
  // Nothing in parts could be as quick.
  const auto is_brief = [](const Option& option) {
    return option.refusal.empty() && option.total() < threads_seconds;
  };
  if (std::ranges::any_of(options, is_brief)) return options;

  std::ranges::stable_sort(gpus, {}, [&](std::size_t device) { return estimator.seconds_alone(device); });
  DeviceSet quickest = 0;
  for (const std::size_t device : gpus) {
    quickest |= only(device);
    options.push_back(estimator.in_parts(quickest));
    if (estimator.can_take_part(0)) options.push_back(estimator.in_parts(quickest | only_host));
  }
  return options;
}

Option share_out(const Situation& situation, std::span<const Profile> profiles, DeviceSet devices) {
  return Estimator(situation, profiles).in_parts(devices);
}

const Option& choose(std::span<const Option> options) {
  return *std::ranges::min_element(options, {},
                                   [](const Option& each) { return with_margin(each, each.total()); });
}

Payment payment_for(const Option& chosen, std::span<const Option> options) {
  // With no other way at all, the data had better stay.
  Payment payment{.moves_share = -1};
  double best = -INFINITY;
  for (const Option& other : options) {
    const double once = other.moves + other.setup_due;
    if (&other == &chosen || !other.refusal.empty() || once == 0) continue;
    const double saving = with_margin(chosen, chosen.every_time) - with_margin(other, other.every_time);
    // The one that would pay for itself soonest, or else the one that would lose least.
    const double merit = saving > 0 ? saving / once : saving;
    if (merit <= best) continue;
    best = merit;
    payment = {other.devices, saving, other.moves > 0 ? saving / other.moves : 0,
               std::max(saving - other.moves_due, 0.0)};
  }
  return payment;
}

double returns_saved(const Option& gpu, const Option& host) {
  return gpu.result_home > 0 && host.refusal.empty()
             ? std::max(host.every_time - gpu.every_time, 0.0) / gpu.result_home
             : 0;
}

std::optional<BreakEven> find_break_even(const Situation& situation, std::span<const Profile> profiles) {
  constexpr double most_elements = 0x1p40;
  constexpr int steps_per_doubling = 8;
  const DeviceSet now = choose(list_options(situation, profiles)).devices;
  for (int step = 1; step <= 40 * steps_per_doubling; ++step) {
    for (const int signed_step : {step, -step}) {
      const Situation other =
          scaled(situation, std::exp2(static_cast<double>(signed_step) / steps_per_doubling));
      if (other.work.elements < 1 || other.work.elements > most_elements) continue;
      const std::vector<Option> options = list_options(other, profiles);
      if (choose(options).devices != now) return BreakEven{other.work.elements, choose(options)};
    }
  }
  return std::nullopt;
}

}  // namespace streamfuse::plan
