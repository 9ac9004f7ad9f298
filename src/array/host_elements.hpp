#pragma once

#include <span>
#include <streamfuse/array.hpp>

namespace streamfuse::detail {

/// The fields of the element at known indices, for a kernel that is called on sf::Plain values.
void read_element(const Array& array, std::span<const Scalar> indices, std::span<Scalar> fields);

}  // namespace streamfuse::detail
