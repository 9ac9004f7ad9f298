// Records as words. Back ends move only whole words of one type; fields are cut out of them and
// packed into them here, in the IR, whatever their padding or alignment.
#pragma once

#include <span>
#include <streamfuse/dtype.hpp>

#include "ir/builder.hpp"

namespace streamfuse::ir {

/// The scalars that a kernel sees of an element: two for a complex field, and a float32 for a float16.
List<Type> leaf_types(const DType& dtype);

Port port_for(const DType& dtype);

/// A record for a temporary that holds values of these types.
DType dtype_for(std::span<const Type> types);

/// The fields of the element with these words.
Ids unpack(Builder& builder, const DType& dtype, std::span<const Id> words);

/// The words of the element with these fields. Padding is zero.
Ids pack(Builder& builder, const DType& dtype, std::span<const Id> fields);

}  // namespace streamfuse::ir
