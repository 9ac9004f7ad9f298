// The order and the equality of elements of any dtype, as code.
#pragma once

#include "array/code.hpp"

namespace streamfuse::detail {

/// Unsigned integers that order as the element does, the most significant first.
Ids ranks_of(Code& code, const DType& dtype, const Ids& leaves, Order order);

/// Whether `a` is before `b`, by their first integers that differ.
Expr is_less(Code& code, const Ids& a, const Ids& b);

/// The comparator of two elements like those of `x`.
Closure comparator_for(const Array& x, Order order);

enum class Nans : std::uint8_t { distinct, equal };
Expr are_equal(Code& code, const Ids& a, const Ids& b, Nans nans);
/// For arrays of one dtype, which broadcast.
Array are_equal(const Array& a, const Array& b, Nans nans);

}  // namespace streamfuse::detail
