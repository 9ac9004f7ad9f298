#include "algorithms/order.hpp"

#include "runtime/keys.hpp"

namespace streamfuse::detail {

namespace {

/// As runtime::Coding::rank.
Expr rank_of(const Expr& leaf, Order order) {
  const runtime::Coding<Bits> coding(leaf.type(), order.is_descending);
  const Type type = unsigned_like(leaf.type());
  const Expr bits = leaf.type() == boolean ? leaf.cast(type) : leaf.bit_cast(type);
  if (!coding.is_float) return bits ^ coding.flip;
  const Expr size = bits & coding.magnitude;
  const Expr unsigned_zero = bits.unless(size.equals(0), 0);
  const Expr code =
      unsigned_zero.unless(unsigned_zero > coding.magnitude, bits ^ coding.magnitude) ^ coding.flip;
  return (code - coding.bias).unless(size > coding.magnitude - coding.bias, bits.with_bits(highest_of(type)));
}

}  // namespace

Ids ranks_of(Code& code, const DType& dtype, const Ids& leaves, Order order) {
  Ids ranks;
  const ir::Id* leaf = leaves.data();
  for (const Field& field : dtype.fields()) {
    if (is_complex(field.type)) {
      // As in NumPy, a NaN in either part puts it after all the others.
      ranks.push_back((code.expr(leaf[0]).is_nan() | code.expr(leaf[1]).is_nan()).cast(uint8).id);
      ranks.push_back(rank_of(code.expr(*leaf++), order).id);
    }
    ranks.push_back(rank_of(code.expr(*leaf++), order).id);
  }
  return ranks;
}

Expr is_less(Code& code, const Ids& a, const Ids& b) {
  ir::Id less = (code.expr(a.back()) < code.expr(b.back())).id;
  for (std::size_t index = a.size() - 1; index-- > 0;) {
    const Expr left = code.expr(a[index]);
    const Expr right = code.expr(b[index]);
    less = ((left < right) | (left.equals(right) & code.expr(less))).id;
  }
  return code.expr(less);
}

Closure comparator_for(const Array& x, Order order) {
  Code code(std::array{x, x});
  const Ids first = ranks_of(code, x.dtype(), code[0], order);
  return code.finish({is_less(code, first, ranks_of(code, x.dtype(), code[1], order)).id});
}

Expr are_equal(Code& code, const Ids& a, const Ids& b, Nans nans) {
  ir::Id all = code.literal(boolean, true).id;
  for (std::size_t index = 0; index < a.size(); ++index) {
    const Expr left = code.expr(a[index]);
    const Expr right = code.expr(b[index]);
    const bool by_rank = nans == Nans::equal && is_float(left.type());
    all = (code.expr(all) &
           (by_rank ? rank_of(left, ascending).equals(rank_of(right, ascending)) : left.equals(right)))
              .id;
  }
  return code.expr(all);
}

Array are_equal(const Array& a, const Array& b, Nans nans) {
  Code code(std::array{a, b});
  return code.map("equal", boolean, {are_equal(code, code[0], code[1], nans).id});
}

}  // namespace streamfuse::detail
