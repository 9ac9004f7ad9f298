// Complex arithmetic, with the branch cuts and special values of C's Annex G. The inverse functions
// follow Kahan, "Branch cuts for complex elementary functions" (1987).
#pragma once

#include "ir/expr.hpp"

namespace streamfuse::ir {

struct Complex {
  Expr re;
  Expr im;

  Complex where(const Expr& condition, const Complex& other) const {
    return {re.where(condition, other.re), im.where(condition, other.im)};
  }
  Complex unless(const Expr& condition, const Complex& other) const { return other.where(condition, *this); }
  Complex scaled(const auto& factor) const { return {re * factor, im * factor}; }
  Complex constant(double value) const { return {re.like(value), re.like(0)}; }
  Expr is_zero() const { return re.equals(0) & im.equals(0); }
  Expr abs() const { return re.apply(Op::hypot, im); }
};

Complex operator*(const Complex& a, const Complex& b);
Complex operator/(const Complex& a, const Complex& b);

namespace complex {

Complex sqrt(const Complex& z);
Complex exp(const Complex& z);
Complex expm1(const Complex& z);
Complex log(const Complex& z);
Complex log1p(const Complex& z);
Complex pow(const Complex& base, const Complex& exponent);
Complex sinh(const Complex& z);
Complex cosh(const Complex& z);
Complex tanh(const Complex& z);
Complex sin(const Complex& z);
Complex cos(const Complex& z);
Complex tan(const Complex& z);
Complex asin(const Complex& z);
Complex acos(const Complex& z);
Complex atan(const Complex& z);
Complex asinh(const Complex& z);
Complex acosh(const Complex& z);
Complex atanh(const Complex& z);

}  // namespace complex
}  // namespace streamfuse::ir
