#pragma once

#include <streamfuse/detail/pipeline.hpp>

#include "base/layout.hpp"
#include "ir/kernel.hpp"
#include "runtime/data.hpp"

namespace streamfuse::detail {

/// Elements in row-major order, at the start of their buffer. Nothing changes them while this is held.
struct Dense {
  Shared<runtime::Data> data;
  DType dtype;
  Extents shape;
  std::int64_t size;
  Device device;  ///< "auto" if none was named.
};

/// For a stream that "auto" must not move, since other devices would round it differently.
Pipeline kept_on_host(Pipeline input);

Dense to_dense(const Pipeline& input, const DType& dtype);
/// Scatters a stream that has elements and no filter into at least one bin of this type.
Dense to_bins(const Pipeline& input, ir::Scatter scatter, std::int64_t bins, Type type);

/// The stored fields that stand for those of `wanted`: matched by name, or in order for tuples.
DType view_as(const DType& stored, const DType& wanted);

/// The fields of the element at known indices, for a kernel that is called on sf::Plain values.
void read_element(const Dense& array, std::span<const Scalar> indices, std::span<Scalar> fields);

}  // namespace streamfuse::detail
