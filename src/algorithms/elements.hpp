// What the algorithms share: checking their arguments, and reading elements.
#pragma once

#include "array/code.hpp"
#include "place/placement.hpp"

namespace streamfuse::detail {

inline Array flat(const Array& x) { return x.ndim() == 1 ? x : x.reshape({-1}); }

/// So that a step which sees only some of an operation's operands runs where the others are.
inline DeviceScope beside(std::initializer_list<Array> operands, std::string_view name) {
  return DeviceScope(common_device(operands, name));
}

/// Throws unless it has one dimension.
std::int64_t length_of(const Array& x, std::string_view name);
/// Throws unless they have one dimension and one length. A single value is repeated.
Array alongside(const Array& values, const Array& keys, std::string_view name);
/// The two with one type: numbers promote to one that holds both, and records must already agree.
std::pair<Array, Array> alike(const Array& a, const Array& b, std::string_view name);

/// The same elements, computed now and in row-major order, for what reads them more than once.
Array stored(const Array& x);
/// The elements at these row-major positions, which must be in range.
Array pick(const Array& x, const Array& places);

/// An array's elements in row-major order, for a device to read at once.
class Readable {
 public:
  Readable(const Array& x, Device named, place::Access::Role role = place::Access::Role::table);

  const place::Access& operand() const { return operand_; }
  void* handle(runtime::Leases& leases) const { return operand_.handle(leases); }

 private:
  Shared<runtime::Data> data_;
  place::Access operand_{nullptr, 0, place::Access::Role::table};
};

/// The same elements, stored, as an array of that device. They stay where they are until it needs them.
Array relabelled(const Array& x, Device device);
/// For what an attempt has computed on its own device, with `named` being what the user asked for.
Array attempt_result(const place::Attempt& attempt, const Array& result, Device named);

/// An array for an attempt to write, and its handle.
struct Fresh {
  Array array;
  void* handle;
};
Fresh fresh(place::Attempt& attempt, const DType& dtype, std::span<const std::int64_t> shape, Device named);

struct Segments {
  Array offsets;  ///< Stored, and int64.
  std::int64_t count;
  std::int64_t longest;
};
/// Throws unless the offsets rise from 0 to `size`.
Segments segments_of(const Array& offsets, std::int64_t size, std::string_view name);

}  // namespace streamfuse::detail
