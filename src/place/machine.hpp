// The devices that work can be placed on, with their profiles.
#pragma once

#include <streamfuse/model.hpp>
#include <vector>

#include "place/share.hpp"
#include "place/task.hpp"
#include "plan/choice.hpp"

namespace streamfuse::place {

struct Machine {
  /// The host comes first, whether it is among them or not.
  explicit Machine(std::span<runtime::Device* const> others);

  /// With nothing paid but what the data itself has.
  plan::Situation situation_of(const Task& task, const Work& work) const;

  /// The set's device, or its team.
  runtime::Device& device_for(plan::DeviceSet set) const;
  List<Share, 4> shares_of(const plan::Option& option) const;

  std::vector<runtime::Device*> devices;
  std::vector<Profile> profiles;
};

/// Opens the drivers, and leaves out the devices that cannot be measured. With STREAMFUSE_PROFILES, only
/// those that it lists count.
std::vector<runtime::Device*> usable_devices(bool with_cpus);

/// Whether this thread is measuring a device. The choices must be the same as if that had been cached.
bool is_measuring();

/// It is defined above the algorithms, in profile/measure.cpp, since it times them.
Profile time_device(Device device);

}  // namespace streamfuse::place
