// The inside of an Array, and the few operations that all the others are made of.
#pragma once

#include <functional>
#include <streamfuse/streamfuse.hpp>

#include "base/fail.hpp"
#include "ir/expr.hpp"
#include "plan/value.hpp"
#include "stream/dense.hpp"

namespace streamfuse::detail {

using plan::GraphLock;
using plan::Value;
using plan::View;

/// What an array and its views share. Pending values refer to the Value, never to this.
struct Storage {
  Shared<Value> value;
  bool was_written = false;
};

/// One dimension whose extent is not known yet: each element, as many times as its count says.
struct Selection {
  View elements;
  View counts;  ///< A mask, or integers.
};

struct ArrayState {
  DType dtype;
  /// Null while it is a selection. Until a C++ number is settled, it has a stand-in that has no owner.
  Shared<Storage> storage{};
  plan::Window window{};
  std::optional<Selection> selection = std::nullopt;
  std::optional<Bits> number{};  ///< Of a C++ number, or its real part.
};

/// Whether it is a C++ number that has not been written to, which counts only by its kind in promotion.
inline bool is_weak(const Array& array) {
  const GraphLock lock;
  const ArrayState& state = *array.state();
  return state.number && !state.storage->was_written;
}
inline Bits weak_bits(const Array& array) { return array.state()->number.value_or(0); }

/// Gives it a storage of its own, if it has none. That computes a selection.
ArrayState& settled(const Array& array);
inline const Layout& layout_of(const Array& array) { return settled(array).window.layout; }
/// Its elements as they are now. Unless they are pinned, they stay so while the View is held.
View view_of(const Array& array);
/// The same, copying pinned ones.
View lasting_view_of(const Array& array);

/// The dtype of the array's numbers. Throws, naming the operation, for records.
Type number_type(const Array& array, std::string_view operation);

Array array_of(const View& view, const DType& dtype);
Array array_of(Shared<Value> value);
Array array_of(const Dense& dense);
Array array_of(Selection selection, const DType& dtype);
/// Another view of the same storage.
Array with_layout(const Array& array, Layout layout);
Array constant(const DType& dtype, std::span<const Bits> leaves, std::span<const std::int64_t> shape,
               Device device);
/// Each element is its own position, as an int64.
Array positions(std::span<const std::int64_t> shape, Device device = default_device());
/// Stored, and not initialised.
Array allocate(const DType& dtype, std::span<const std::int64_t> shape, Device device);

/// A copy of the bytes, for an array of that device.
Shared<runtime::Data> copy_for(Device device, runtime::Data& data);

/// The named device that the operands are on, or else the default one.
Device common_device(std::span<const Array> operands, std::string_view operation);

/// Gives a pending value its operands, and keeps the graph behind it within bounds.
Array record(Shared<Value> value, std::string_view name, std::span<const View> operands);

/// The operands are broadcast, and `function` maps all their leaves to those of `dtype`. With no
/// function, they pass through. Selections by one mask stay a selection. C++ numbers are first
/// converted to `number_type`, if there is one.
Array map_arrays(std::string_view name, std::span<const Array> operands, const DType& dtype,
                 const Closure& function, std::optional<Type> number_type = {});
/// A copy that is computed on `device`.
Array copy_on(const Array& array, Device device);

using Composer = std::function<ir::Ids(ir::Builder& builder, std::span<const ir::Id> leaves)>;
/// A function of the leaves of numbers of these types.
Closure compose(std::span<const Type> parameters, const Composer& body);

/// The array itself, if it has that type. A C++ integer that would change throws.
Array as_type(const Array& array, Type type);
/// The same for a C++ number, without the cost of making an Array.
View number_as(const Array& number, Type type);
Type promote(std::span<const Array> operands, std::string_view operation);
/// The smallest float or complex type that holds it.
Type floating_type(Type type);

/// Sorted. Throws for one that is missing or repeated.
List<int> normalize_axes(const Axes& axes, int rank, std::string_view operation);
/// As int64, counted from the start. Throws if one is out of range.
Array checked_indices(const Array& indices, std::int64_t extent, int axis);
/// For a gather or a scatter, which take the whole of a value's element as an offset, and not a field.
View offsets_view(const Array& offsets);
/// Each element of `base`, moved along its storage by its offset. They have one shape. Nothing is checked.
Array gather(const Array& base, const Array& offsets);

/// `index` on one axis, and everything on the others.
Indexed along(const Array& array, int axis, const Index& index);

}  // namespace streamfuse::detail
