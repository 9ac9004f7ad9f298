// Python's and NumPy's functions of real numbers that are not in the op table.
#pragma once

#include "ir/expr.hpp"

namespace streamfuse::ir {

Expr floor_divide(const Expr& a, const Expr& b);
/// It has the divisor's sign.
Expr floor_remainder(const Expr& a, const Expr& b);
/// For integers, a negative exponent truncates the exact result.
Expr power(const Expr& base, const Expr& exponent);
Expr magnitude(const Expr& x);
Expr sign(const Expr& x);
Expr sign_bit(const Expr& x);
Expr log_add_exp(const Expr& a, const Expr& b);
/// `is_half` if the float32 operands hold float16 values.
Expr next_after(const Expr& from, const Expr& toward, bool is_half);

/// A float as a signed integer with the same order, -0.0 below 0.0, and NaN at one end; and back.
Expr to_ordered(const Expr& x, bool nan_is_lowest);
Expr from_ordered(const Expr& key, Type type);

}  // namespace streamfuse::ir
