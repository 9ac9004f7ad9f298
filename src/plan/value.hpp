// The graph of arrays' values. It is only touched under a GraphLock.
#pragma once

#include <boost/intrusive/list.hpp>
#include <streamfuse/device.hpp>

#include "base/fork.hpp"
#include "base/layout.hpp"
#include "ir/function.hpp"

namespace streamfuse::plan {

/// One lock for all arrays.
using GraphLock = OuterLock;

struct Value;

using Link = boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;
template <class T>
using Chain = boost::intrusive::list<T, boost::intrusive::constant_time_size<false>>;

/// Some of a value's elements, and a run of each one's leaves, such as a field.
struct Window {
  Layout layout;
  std::uint32_t first_leaf = 0;
  std::uint32_t leaf_count = 0;

  bool operator==(const Window&) const = default;
};

struct View : Window {
  Shared<Value> value;

  bool operator==(const View&) const = default;
};

/// Elements that are stored, or the way to compute them. Seen from outside, they never change: a
/// buffer is written in place only when one storage is all that refers to it.
struct Value : Link {
  enum class Kind : std::uint8_t {
    stored,
    constant,  ///< Every element is `leaves`.
    index,     ///< Each element is its own position.
    map,       ///< `function` of the operands, which have this shape.
    gather,    ///< Operand 0, moved along its value by as many elements as operand 1 says.
    reduce,    ///< `function` folds the operand's last axes, from the identity in `leaves`. It captures
               ///< nothing.
  };

  struct Operand : Link {
    Operand(View&& view, Value* reader) : view(std::move(view)), reader(reader) {}

    View view;
    Value* reader;
  };

  Value(Kind kind, const DType& dtype, std::span<const std::int64_t> shape, Device device);
  ~Value();
  Value(const Value&) = delete;
  Value& operator=(const Value&) = delete;

  /// Whether it can be read at any index for next to nothing.
  bool is_leaf() const { return kind <= Kind::index; }
  /// Whether anything but pending values refers to it.
  bool is_held() const { return owner->references > reader_count; }
  std::size_t bytes() const { return byte_count(size, dtype.itemsize()); }
  Window whole() const { return {Layout::contiguous(shape), 0, leaf_count}; }
  /// The axes that a reduce folds.
  std::span<const std::int64_t> folded() const {
    return operands.front().view.layout.shape.view().subspan(shape.size());
  }

  /// It moves from them.
  void set_operands(std::span<View> views);
  void become_stored(Shared<runtime::Data> elements);

  Kind kind;
  DType dtype;
  std::uint32_t leaf_count;
  Extents shape;
  std::int64_t size;
  Device device;  ///< "auto" if none was named. Its data may be elsewhere for now.
  std::string_view name;
  std::string_view origin;  ///< For `explain`, how it was computed, if that was not by a kernel.
  const detail::Owner* owner = nullptr;

  Shared<runtime::Data> data;
  bool is_pinned = false;  ///< Someone else has its address.
  List<Bits, 2> leaves;
  Shared<const ir::Closure> function;
  std::optional<ir::Op> leafwise;  ///< What a reduce's function does to each leaf, if it is that simple.
  List<Operand, 2> operands;
  Chain<Operand> readers;
  std::size_t reader_count = 0;

  /// Upper bounds, over this and what it is computed from.
  std::int64_t cost = 0;
  std::int64_t nodes = 1;
  std::int64_t inputs = 0;
  std::int64_t input_bytes = 0;
  /// Whether a kernel has computed it and not stored it.
  bool was_fused = false;
  /// Where that was, if its bits depend on it.
  runtime::Device* fused_on = nullptr;
  /// Its place among a Signature's values. It is left behind, so it counts only if the value is found there.
  mutable std::uint32_t place = 0;
};

/// The stored values that are worth freeing, oldest first.
struct Buffers {
  Chain<Value> values;
  std::int64_t bytes_added = 0;
  /// While a device is measured, which can happen in the middle of evaluating something.
  bool are_left_alone = false;
};
Buffers& buffers();

Shared<Value> make_value(Value::Kind kind, const DType& dtype, std::span<const std::int64_t> shape,
                         Device device);

}  // namespace streamfuse::plan
