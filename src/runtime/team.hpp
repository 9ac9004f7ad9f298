#pragma once

#include <vector>

#include "runtime/device.hpp"

namespace streamfuse::runtime {

/// The device that stands for several together, such as "cpu+cuda:0". Its memory is the host's, and
/// placement shares its work out among the members.
Device& team_of(std::vector<Device*> members);

}  // namespace streamfuse::runtime
