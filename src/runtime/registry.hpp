// Finding devices. It is defined beside the back ends, in backends/registry.cpp.
#pragma once

#include <string_view>

#include "runtime/device.hpp"

namespace streamfuse::runtime {

Device& host();

/// Loads only the back end that the name asks for. Null for "auto".
Device* find_device(std::string_view name);

}  // namespace streamfuse::runtime
