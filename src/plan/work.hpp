// What a launch asks of a device, in the cost model's terms.
#pragma once

#include <streamfuse/model.hpp>

#include "runtime/device.hpp"

namespace streamfuse::plan {

/// How much a filter is taken to keep.
inline constexpr double kept_share = 0.5;

/// None of them looks at what a handle points to.
Work work_of(const runtime::Launch& launch, std::span<const std::size_t> table_bytes);
Work work_of(const runtime::KeySort& sort);
Work work_of(const runtime::KeySearch& search);
Work work_of(const runtime::MatrixProduct& product);
/// Fourier transforms of this many points in all.
Work work_of_transform(Type real, std::int64_t points, std::int64_t length, std::size_t passes);

/// The same work on `factor` times as many elements.
Work scaled(Work work, double factor);

}  // namespace streamfuse::plan
