// Real transforms. An even number of real points is read as half as many complex ones, whose transform is
// then untangled into those of the even and the odd points.
#include "array/code.hpp"
#include "array/evaluate.hpp"
#include "fft/tables.hpp"
#include "fft/transform.hpp"
#include "ir/complex.hpp"

namespace streamfuse::fft {

using namespace detail;
using ir::Complex;

namespace {

/// The same bytes as numbers of another type, which changes the last extent.
Array reinterpreted(const Array& x, Type type) {
  const GraphLock lock;
  Dense dense = dense_of(x);
  dense.shape.back() = dense.shape.back() * size_of(x.dtype().type()) / size_of(type);
  return array_of(Dense{dense.data, type, dense.shape, element_count(dense.shape), dense.device});
}

Complex complex_operand(Code& code, std::size_t operand) {
  return {code.expr(code[operand][0]), code.expr(code[operand][1])};
}

/// (a + conj(b)) + factor * (a - conj(b))
Complex mixed(const Complex& a, const Complex& b, const Complex& factor) {
  const Complex odd = factor * Complex{a.re - b.re, a.im + b.im};
  return {a.re + b.re + odd.re, a.im - b.im + odd.im};
}

/// Terms of the real signal, from those of the packed one and their mirror images.
Array untangled(const Array& terms, const Array& mirrored, const Array& roots, double scale) {
  Code code(std::array{terms, mirrored, roots});
  const Complex root = complex_operand(code, 2);
  const Type type = root.re.type();
  const Complex term = mixed(complex_operand(code, 0), complex_operand(code, 1), {root.im, -root.re})
                           .scaled(code.constant(type, bits_as(type, scale / 2)));
  return code.map("rfft", terms.dtype(), {term.re.id, term.im.id});
}

/// The reverse. The first and the last term of a real signal are real, whatever they are given as.
Array tangled(const Array& terms, const Array& mirrored, const Array& roots) {
  Code code(std::array{terms, mirrored, roots, positions(layout_of(roots).shape, roots.device())});
  const Expr is_end = code.number(3).equals(0);
  const auto operand = [&](std::size_t index) {
    const Complex z = complex_operand(code, index);
    return Complex{z.re, z.im.unless(is_end, 0)};
  };
  const Complex a = operand(0);
  const Complex root = complex_operand(code, 2);
  const Complex term = mixed(a, operand(1), {root.im, root.re});
  return code.map("irfft", terms.dtype(), {term.re.id, term.im.id});
}

}  // namespace

Array transform_from_real(const Array& x, int axis, double scale) {
  const Type type = complex_type(x.dtype().type());
  const std::int64_t length = x.shape()[axis];
  const std::int64_t half = length / 2;
  if (length % 2 == 1) {
    const Array terms = resized(transform(as_type(x, type), axis, Direction::forward, scale), axis, half + 1);
    // A convolution leaves a rounding error there.
    imag(along(terms, axis, 0)).assign(0);
    return copy(terms);
  }
  const int last = x.ndim() - 1;
  const Array packed = transform(reinterpreted(moveaxis(x, axis, -1), type), last, Direction::forward, 1);
  const Array roots = half_turn(length, type, packed.device());
  Shape shape = packed.shape();
  ++shape.back();
  const Array terms = allocate(type, shape, packed.device());
  // The packed terms repeat, so the first is its own mirror image, and stands for the last too.
  const Array first = packed(ellipsis, slice(_, 1));
  terms(ellipsis, slice(_, _, half)) = untangled(first, first, roots[slice(_, _, half)], scale);
  terms(ellipsis, slice(1, half)) = untangled(
      packed(ellipsis, slice(1, _)), packed(ellipsis, slice(_, 0, -1)), roots[slice(1, half)], scale);
  return moveaxis(terms, -1, axis);
}

Array transform_to_real(const Array& terms, int axis, std::int64_t length, double scale) {
  const Type type = terms.dtype().type();
  if (length % 2 == 1) {
    const Array rest = along(terms, axis, slice(1, _));
    const Array all = concat({real(along(terms, axis, slice(_, 1))), rest, conj(flip(rest, axis))}, axis);
    return copy(real(transform(all, axis, Direction::inverse, scale)));
  }
  const Array rows = moveaxis(terms, axis, -1);
  const Array roots = half_turn(length, type, common_device({&terms, 1}, "irfft"));
  const Array packed =
      tangled(rows(ellipsis, slice(_, -1)), rows(ellipsis, slice(_, 0, -1)), roots[slice(_, -1)]);
  const Array pairs = transform(packed, rows.ndim() - 1, Direction::inverse, scale);
  return moveaxis(reinterpreted(pairs, real_type(type)), -1, axis);
}

}  // namespace streamfuse::fft
