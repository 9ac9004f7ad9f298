// Where one launch should run. These are pure functions of it, of where its data is, and of the profiles.
//
// Some costs come with every launch. Others come once: moving an array, starting a device, compiling, and
// bringing a result home in the end. Whenever a launch forgoes a saving because of those, the saving pays
// towards them, and only what is unpaid counts the next time. So a loop moves once it has lost as much as
// moving costs. A launch that is better off where it is takes as much back, so data does not bounce.
#pragma once

#include <cstdint>
#include <optional>
#include <streamfuse/model.hpp>

#include "base/list.hpp"
#include "ir/needs.hpp"

namespace streamfuse::plan {

/// Devices are numbered by their profiles, and 0 is the host. A set has a bit for each.
using DeviceSet = std::uint32_t;
inline constexpr std::size_t most_devices = 32;
constexpr DeviceSet only(std::size_t device) { return DeviceSet{1} << device; }
inline constexpr DeviceSet only_host = only(0);

struct Situation {
  struct Operand {
    double bytes = 0;
    DeviceSet holders = only_host;
    /// Whether a device that runs a part of the launch needs only that part of it.
    bool is_divisible = true;
    /// Whether a copy would serve later launches too.
    bool is_kept = true;
    double paid = 0;  ///< As a share of moving it.
  };

  /// In seconds. What has been done already counts as paid.
  struct Setup {
    double start_paid = 0;
    double compile_paid = 0;
  };

  Work work;
  ir::Needs needs{};
  List<Operand, 4> operands{};
  double result_bytes = 0;
  bool result_goes_home = false;  ///< At once, as to a vector.
  double return_paid = 0;  ///< As a share of bringing the result home. It is negative if it is read often.
  double footprint = 0;    ///< On a device that runs it whole.
  bool can_split = false;
  bool scans_twice = false;  ///< In parts, a scan first needs each one's total.
  DeviceSet barred = 0;
  List<Setup, 4> setups{};  ///< By device; missing ones have paid nothing.
};

/// One way to run it. The times are in seconds.
struct Option {
  DeviceSet devices = only_host;
  /// In parts, the data comes from host memory and goes back there, and the copies overlap the kernels.
  bool in_parts = false;
  List<double, 4> fractions{};  ///< Of the work, by device, if it is in parts.
  std::string_view refusal{};   ///< Why it may not be chosen. The times are 0 if it could not run.

  double upload = 0;
  double run = 0;
  double download = 0;

  double every_time = 0;
  double result_home = 0;
  double moves = 0;  ///< Made once, if nothing had been paid.
  double moves_due = 0;
  double setup_due = 0;

  double total() const { return every_time + moves_due + setup_due; }
};

/// Each device by itself, in order, and then those ways of splitting it that are possible.
std::vector<Option> list_options(const Situation& situation, std::span<const Profile> profiles);

/// The work shared among all these devices, whether or not that pays.
Option share_out(const Situation& situation, std::span<const Profile> profiles, DeviceSet devices);

/// The quickest. One that leaves the host must win by a margin, since predictions are not exact.
const Option& choose(std::span<const Option> options);

/// What the choice pays towards the best of the others.
struct Payment {
  DeviceSet towards = 0;
  double saving = 0;
  double moves_share = 0;  ///< Negative if the choice is the better one every time.
  double setup_seconds = 0;
};
Payment payment_for(const Option& chosen, std::span<const Option> options);

/// How many times over what a GPU saves, against the host, would pay for bringing its result home.
double returns_saved(const Option& gpu, const Option& host);

/// The nearest number of elements at which the choice would be another, and that choice.
struct BreakEven {
  double elements;
  Option option;
};
std::optional<BreakEven> find_break_even(const Situation& situation, std::span<const Profile> profiles);

}  // namespace streamfuse::plan
