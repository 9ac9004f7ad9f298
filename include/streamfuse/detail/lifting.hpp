// Array functions on traced values, for a binding whose element types are known only at run time.
#pragma once

#include <functional>
#include <streamfuse/array.hpp>

namespace streamfuse::detail {

/// The scalars that a kernel sees of an element.
std::vector<Type> leaves_of(const DType& dtype);

/// As `record`, for a function whose number of results is known only once it has been called.
Closure record_leaves(std::vector<Scalar> parameters,
                      const std::function<std::vector<Scalar>(const std::vector<Scalar>&)>& function);

/// Known leaves, as an array with no dimensions in host memory.
Array element_of(const std::vector<Scalar>& leaves, const DType& dtype);

/// An array that stands for a traced value of this type, to give to an elementwise function.
Array stand_in(Type type);

/// Records, in the kernel being traced, how `result` follows from the stand-ins, which have these leaves.
std::vector<Scalar> lift(const Array& result, const std::vector<Array>& stand_ins,
                         const std::vector<std::vector<Scalar>>& leaves);

}  // namespace streamfuse::detail
