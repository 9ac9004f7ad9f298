#pragma once

#include "array/state.hpp"

namespace streamfuse::detail {

/// Gives the storage a stored value, on its own device, that nothing else can see, and returns it.
Value& make_writable(Storage& storage);

}  // namespace streamfuse::detail
