// Finding devices. It is defined beside the back ends, in backends/registry.cpp.
#pragma once

#include <string_view>

#include "runtime/device.hpp"

namespace streamfuse::runtime {

Device& host();

/// The host for "auto".
inline Device& place_of(streamfuse::Device device) { return device.is_auto() ? host() : *device.get(); }

/// Loads only the back end that the name asks for. Null for "auto".
Device* find_device(std::string_view name);

}  // namespace streamfuse::runtime
