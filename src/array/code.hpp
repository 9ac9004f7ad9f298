// Writing a kernel for elements whose type is known only at run time.
#pragma once

#include "array/state.hpp"

namespace streamfuse::detail {

using ir::Expr;
using ir::Ids;

/// A function of one element of each of some arrays, as it is being written.
class Code {
 public:
  explicit Code(std::span<const Array> operands);

  /// The leaves of an operand's element.
  const Ids& operator[](std::size_t operand) const { return parameters_[operand]; }
  /// The same, for a number.
  Expr number(std::size_t operand) { return expr(parameters_[operand].front()); }

  Expr expr(ir::Id id) { return {builder_, id}; }
  Expr literal(Type type, Number auto value) { return expr(builder_.literal(type, value)); }
  /// An int64 that may change without a compile.
  Expr argument(std::int64_t value) { return expr(builder_.argument(value, closure_->captures)); }
  Expr constant(Type type, Bits bits) { return expr(builder_.constant(type, bits, closure_->captures)); }

  /// An array's elements by row-major position. Nothing checks that, so it must be in range even for an
  /// element that is not wanted.
  struct Lookup {
    Ids operator()(const Expr& position) const;
    Expr number(const Expr& position) const { return {position.builder, (*this)(position).front()}; }

    DType dtype;
    std::uint32_t slot;
  };
  Lookup table(const Array& array);

  Ids call(const Closure& function, std::span<const ir::Id> a, std::span<const ir::Id> b);
  /// `condition ? a : b`
  Ids select(const Expr& condition, Ids a, std::span<const ir::Id> b);
  /// `condition ? then() : otherwise`
  Ids when(const Expr& condition, const std::function<Ids()>& then, const Ids& otherwise) {
    return builder_.call_if(condition.id, otherwise, then);
  }
  /// `while (condition(state)) state = body(state);`
  Ids repeat(Ids state, const std::function<Expr(const Ids&)>& condition,
             const std::function<Ids(const Ids&)>& body);

  /// These end it.
  Closure finish(const Ids& results);
  /// The function of the operands' elements. It is pending, unless it has a loop or a check.
  Array map(std::string_view name, const DType& dtype, const Ids& results);

 private:
  List<Array, 4> operands_;
  Shared<ir::Closure> closure_ = share<ir::Closure>();
  ir::Builder builder_{closure_->function};
  List<Ids, 4> parameters_;
};

inline Ids joined(Ids first, std::span<const ir::Id> rest) {
  first.append(rest);
  return first;
}

/// The elements of arrays of one shape, side by side. They have at least one, and the stream is run at once.
Pipeline zipped(std::span<const Array> arrays);

/// An inclusive scan in row-major order that starts afresh where `starts` is true, as it is for the first
/// element. It has one dimension.
Array scan_with_restarts(const Array& values, const Array& starts, const Closure& combine);

}  // namespace streamfuse::detail
