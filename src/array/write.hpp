#pragma once

#include "array/state.hpp"

namespace streamfuse::detail {

/// Gives the storage a stored value, on its own device, that nothing else can see, and returns it.
Value& make_writable(Storage& storage);

/// `target[places] = values`, for a new array of one dimension, and int64 places that are in range and
/// distinct.
void assign_distinct(const Array& target, const Array& places, const Array& values);

}  // namespace streamfuse::detail
