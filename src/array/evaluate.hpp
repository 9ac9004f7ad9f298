// Running what the planner decides. The caller holds a GraphLock.
#pragma once

#include "array/state.hpp"
#include "plan/request.hpp"

namespace streamfuse::detail {

/// Makes them stored. They have one shape and one device.
void evaluate(std::span<Value* const> values);
inline void evaluate(Value& value) { evaluate(std::array{&value}); }

/// Carries out assignments to stored values.
void perform(const plan::Request& request);

/// The stream of the views' leaves, side by side. They have one shape.
Pipeline stream_of(std::span<const View> views, Device device);
/// A selection's elements.
Pipeline stream_of(const Selection& selection);
/// The view's leaves, as a function of the index alone.
Closure generator_of(const View& view);

/// A stream's results as one element, in host memory.
Shared<runtime::Data> data_of(std::span<const Scalar> leaves);
List<Scalar, 2> scalars_of(const DType& dtype, std::span<const Bits> leaves);

/// The array's elements in a buffer of their own layout, which is its own if it is all of one.
Dense dense_of(const Array& array);

/// What `explain` says of the kernels.
std::string describe_evaluation(const Array& array);

}  // namespace streamfuse::detail
