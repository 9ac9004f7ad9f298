// Each elementwise function is one rule: the types that it takes, and its meaning in the IR.
#include <algorithm>
#include <numbers>

#include "array/closures.hpp"
#include "ir/complex.hpp"
#include "ir/convert.hpp"
#include "ir/real.hpp"

namespace streamfuse {

using namespace detail;
using ir::Complex;
using ir::Expr;

namespace {

/// The type that it computes in, given the operands' common one.
enum class Domain : std::uint8_t {
  any,       ///< That type. Bools take part as 0 and 1, and give a bool.
  numbers,   ///< That type, but int8 for bools.
  signs,     ///< That type, which is not bool.
  floats,    ///< The smallest float that holds it.
  quotient,  ///< float64, for integers.
  bits,      ///< That type, an integer or bool.
  shifts,    ///< An integer type.
  truths,    ///< Bool.
};

/// What it gives.
enum class Range : std::uint8_t { same, truth, real };

/// A function of one operand gets it twice. Its meaning for complex numbers may be missing, and if
/// its result is not complex, that is the real part.
struct Rule {
  std::string_view name;
  Domain domain;
  Range range;
  Expr (*real)(const Expr& a, const Expr& b);
  Complex (*complex)(const Complex& a, const Complex& b) = nullptr;
};

Type working_type(const Rule& rule, Type common) {
  const bool is_exact = common == boolean || is_integer(common);
  const bool needs_exact = rule.domain == Domain::bits || rule.domain == Domain::shifts;
  if (rule.domain == Domain::truths) return boolean;
  if ((needs_exact && !is_exact) || (is_complex(common) && rule.complex == nullptr) ||
      (rule.domain == Domain::signs && common == boolean)) {
    fail(ErrorKind::type, "{}: it does not take {}; convert with sf::astype", rule.name, name_of(common));
  }
  if (rule.domain == Domain::floats) return floating_type(common);
  if (rule.domain == Domain::quotient && is_exact) return float64;
  return common == boolean && (rule.domain == Domain::numbers || rule.domain == Domain::shifts) ? int8
                                                                                                : common;
}

ir::Ids compute(const Rule& rule, ir::Builder& builder, std::span<const ir::Id> a, std::span<const ir::Id> b,
                Type type) {
  if (is_complex(type)) {
    const Complex result =
        rule.complex({{builder, a[0]}, {builder, a[1]}}, {{builder, b[0]}, {builder, b[1]}});
    return rule.range == Range::same ? ir::Ids{result.re.id, result.im.id} : ir::Ids{result.re.id};
  }
  const Type leaf = type == boolean && rule.domain == Domain::any ? uint8 : ir::leaf_type(type);
  const Expr result = rule.real(Expr{builder, a[0]}.cast(leaf), Expr{builder, b[0]}.cast(leaf));
  return ir::convert(builder, std::array{result.id}, result.type(),
                     rule.range == Range::truth ? boolean : type);
}

/// Another name for it that keeps no count, and so must not outlive it.
Array borrowed(const Array& array) { return Array(Shared<ArrayState>(array.state().get(), nullptr)); }

Array apply_rule(const Rule& rule, std::span<const Array> operands) {
  const GraphLock lock;
  const Type type = working_type(rule, promote(operands, rule.name));
  List<Type, 2> types;
  for (const Array& operand : operands) types.push_back(is_weak(operand) ? type : operand.dtype().type());
  const Recipe recipe = is_complex(type) ? Recipe(rule.complex, rule.domain, rule.range, type)
                                         : Recipe(rule.real, rule.domain, rule.range, type);
  const Closure& function = compose_once(recipe, types, [&](ir::Builder& builder, auto leaves) {
    const ir::Ids a =
        ir::convert(builder, leaves.first(is_complex(types.front()) ? 2 : 1), types.front(), type);
    if (types.size() == 1) return compute(rule, builder, a, a, type);
    return compute(rule, builder, a,
                   ir::convert(builder, leaves.last(is_complex(types.back()) ? 2 : 1), types.back(), type),
                   type);
  });
  const Type result = rule.range == Range::truth  ? boolean
                      : rule.range == Range::real ? real_type(type)
                                                  : type;
  return map_arrays(rule.name, operands, result, function, type);
}

Array apply_rule(const Rule& rule, const Array& a, const Array& b) {
  return apply_rule(rule, std::array{borrowed(a), borrowed(b)});
}

/// Integers compare by value, whatever their types: no common one need hold both.
Array compare(const Rule& rule, Array a, Array b) {
  const auto is_exact = [&](const Array& x) { return is_integer(number_type(x, rule.name)); };
  if (!is_exact(a) || !is_exact(b)) return apply_rule(rule, a, b);
  for (const auto& [number, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    if (!is_weak(*number)) continue;
    const IntegerInfo limits = iinfo(other->dtype().type());
    const Bits bits = weak_bits(*number);
    const bool is_negative = number->dtype() == int64 && from_bits<std::int64_t>(bits) < 0;
    if (is_negative ? from_bits<std::int64_t>(bits) < limits.min : bits > limits.max) {
      *number = with_layout(*number, {});
    }
  }
  if (promote(std::array{a, b}, rule.name) != float64) return apply_rule(rule, a, b);
  const Array by_bits = apply_rule(rule, astype(a, uint64), astype(b, uint64));
  return a.dtype() == uint64 ? where(b < 0, apply_rule(rule, 1, 0), by_bits)
                             : where(a < 0, apply_rule(rule, 0, 1), by_bits);
}

Complex as_real(const Expr& x) { return {x, x}; }
Expr rounded(const Expr& x, Op op) { return is_float(x.type()) ? x.apply(op) : x; }
Expr never(const Expr& x) { return x.cast(boolean).like(false); }

}  // namespace

// clang-format off
#define REAL(...) [](const Expr& a, [[maybe_unused]] const Expr& b) -> Expr { return __VA_ARGS__; }
#define COMPLEX(...) [](const Complex& a, [[maybe_unused]] const Complex& b) -> Complex { return __VA_ARGS__; }
#define UNARY(name, domain, range, ...) \
  Array name(const Array& x) { return apply_rule({#name, Domain::domain, Range::range, __VA_ARGS__}, {&x, 1}); }
#define BINARY(name, domain, ...) \
  Array name(const Array& x, const Array& y) { return apply_rule({#name, Domain::domain, Range::same, __VA_ARGS__}, x, y); }
#define COMPARISON(name, ...) \
  Array name(const Array& x, const Array& y) { return compare({#name, Domain::any, Range::truth, __VA_ARGS__}, x, y); }
#define ANALYTIC(name) UNARY(name, floats, same, REAL(a.apply(Op::name)), COMPLEX(ir::complex::name(a)))

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
ANALYTIC(sqrt) ANALYTIC(exp) ANALYTIC(expm1) ANALYTIC(log) ANALYTIC(log1p)
ANALYTIC(sin) ANALYTIC(cos) ANALYTIC(tan) ANALYTIC(asin) ANALYTIC(acos) ANALYTIC(atan)
ANALYTIC(sinh) ANALYTIC(cosh) ANALYTIC(tanh) ANALYTIC(asinh) ANALYTIC(acosh) ANALYTIC(atanh)

UNARY(log2,           floats,   same,  REAL(a.apply(Op::log2)), COMPLEX(ir::complex::log(a).scaled(std::numbers::log2e)))
UNARY(log10,          floats,   same,  REAL(a.apply(Op::log10)), COMPLEX(ir::complex::log(a).scaled(std::numbers::log10e)))
UNARY(cbrt,           floats,   same,  REAL(a.apply(Op::cbrt)))
UNARY(erf,            floats,   same,  REAL(a.apply(Op::erf)))
UNARY(erfc,           floats,   same,  REAL(a.apply(Op::erfc)))
UNARY(abs,            any,      real,  REAL(ir::magnitude(a)), COMPLEX(as_real(a.abs())))
UNARY(sign,           signs,    same,  REAL(ir::sign(a)), COMPLEX(Complex{a.re / a.abs(), a.im / a.abs()}.unless(a.is_zero(), a.constant(0))))
UNARY(signbit,        floats,   truth, REAL(ir::sign_bit(a)))
UNARY(negative,       signs,    same,  REAL(-a), COMPLEX({-a.re, -a.im}))
UNARY(positive,       signs,    same,  REAL(a), COMPLEX(a))
UNARY(conj,           any,      same,  REAL(a), COMPLEX({a.re, -a.im}))
UNARY(square,         numbers,  same,  REAL(a * a), COMPLEX(a * a))
UNARY(reciprocal,     numbers,  same,  REAL(a.like(1) / a), COMPLEX(a.constant(1) / a))
UNARY(floor,          any,      same,  REAL(rounded(a, Op::floor)))
UNARY(ceil,           any,      same,  REAL(rounded(a, Op::ceil)))
UNARY(trunc,          any,      same,  REAL(rounded(a, Op::trunc)))
UNARY(round,          any,      same,  REAL(rounded(a, Op::rint)), COMPLEX({a.re.apply(Op::rint), a.im.apply(Op::rint)}))
UNARY(isnan,          any,      truth, REAL(a.is_nan()), COMPLEX(as_real(a.re.is_nan() | a.im.is_nan())))
UNARY(isinf,          any,      truth, REAL(is_float(a.type()) ? a.is_infinite() : never(a)), COMPLEX(as_real(a.re.is_infinite() | a.im.is_infinite())))
UNARY(isfinite,       any,      truth, REAL(is_float(a.type()) ? a.is_finite() : never(a) ^ 1), COMPLEX(as_real(a.re.is_finite() & a.im.is_finite())))
UNARY(bitwise_invert, bits,     same,  REAL(a ^ -1))
UNARY(logical_not,    truths,   same,  REAL(a ^ 1))

BINARY(add,                 any,      REAL(a + b), COMPLEX({a.re + b.re, a.im + b.im}))
BINARY(subtract,            signs,    REAL(a - b), COMPLEX({a.re - b.re, a.im - b.im}))
BINARY(multiply,            any,      REAL(a * b), COMPLEX(a * b))
BINARY(divide,              quotient, REAL(a / b), COMPLEX(a / b))
BINARY(floor_divide,        numbers,  REAL(ir::floor_divide(a, b)))
BINARY(remainder,           numbers,  REAL(ir::floor_remainder(a, b)))
BINARY(maximum,             any,      REAL(a.apply(Op::max, b)))
BINARY(minimum,             any,      REAL(a.apply(Op::min, b)))
BINARY(atan2,               floats,   REAL(a.apply(Op::atan2, b)))
BINARY(hypot,               floats,   REAL(a.apply(Op::hypot, b)))
BINARY(copysign,            floats,   REAL(a.with_sign_of(b)))
BINARY(logaddexp,           floats,   REAL(ir::log_add_exp(a, b)))
BINARY(bitwise_and,         bits,     REAL(a & b))
BINARY(bitwise_or,          bits,     REAL(a | b))
BINARY(bitwise_xor,         bits,     REAL(a ^ b))
BINARY(bitwise_left_shift,  shifts,   REAL(a << b))
BINARY(bitwise_right_shift, shifts,   REAL(a >> b))
BINARY(logical_and,         truths,   REAL(a & b))
BINARY(logical_or,          truths,   REAL(a | b))
BINARY(logical_xor,         truths,   REAL(a ^ b))

COMPARISON(equal,         REAL(a.equals(b)), COMPLEX(as_real(a.re.equals(b.re) & a.im.equals(b.im))))
COMPARISON(not_equal,     REAL(a.differs(b)), COMPLEX(as_real(a.re.differs(b.re) | a.im.differs(b.im))))
COMPARISON(less,          REAL(a < b))
COMPARISON(less_equal,    REAL(a <= b))
COMPARISON(greater,       REAL(a > b))
COMPARISON(greater_equal, REAL(a >= b))
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
    // clang-format on

    Array pow(const Array& a, const Array& b) {
  // Here, and never when a constant is baked in, so that baking cannot change a result.
  if (is_weak(b) && !is_complex(b.dtype().type())) {
    const Bits exponent = ir::evaluate(Op::cast, b.dtype().type(), float64, weak_bits(b));
    const Type common = promote(std::array{a, b}, "pow");
    if (from_bits<double>(exponent) == 2) return square(as_type(a, common));
    if (from_bits<double>(exponent) < 0 && is_integer(common)) {
      fail(ErrorKind::value, "pow: an integer has no negative powers; make the base a float");
    }
  }
  return apply_rule(
      {"pow", Domain::numbers, Range::same, REAL(ir::power(a, b)), COMPLEX(ir::complex::pow(a, b))}, a, b);
}

Array nextafter(const Array& a, const Array& b) {
  const bool is_half = floating_type(promote(std::array{a, b}, "nextafter")) == float16;
  return apply_rule({"nextafter", Domain::floats, Range::same,
                     is_half ? +REAL(ir::next_after(a, b, true)) : +REAL(ir::next_after(a, b, false))},
                    a, b);
}

Array where(const Array& condition, const Array& a, const Array& b) {
  const bool are_records = a.dtype().is_record() && a.dtype() == b.dtype();
  const DType dtype = are_records ? a.dtype() : promote(std::array{a, b}, "where");
  const auto converted = [&](const Array& x) { return are_records ? x : as_type(x, dtype.type()); };
  List<Type> types{boolean};
  for (int side = 0; side < 2; ++side) {
    for (const Field& field : dtype.fields()) types.push_back(field.type);
  }
  const auto choose = [](ir::Builder& builder, auto leaves) {
    ir::Ids chosen;
    for (std::size_t leaf = 1, count = leaves.size() / 2; leaf <= count; ++leaf) {
      chosen.push_back(builder.apply(Op::select, leaves[0], leaves[leaf], leaves[count + leaf]));
    }
    return chosen;
  };
  return map_arrays("where", std::array{as_type(condition, boolean), converted(a), converted(b)}, dtype,
                    are_records ? compose(types, choose) : compose_once(&where, types, choose));
}

Array clip(const Array& x, const std::optional<Array>& min, const std::optional<Array>& max) {
  // A C++ integer past the type's range is no bound at all.
  const auto within_range = [&](const Array& bound) -> Array {
    if (!is_weak(bound) || bound.dtype() != int64 || !is_integer(number_type(x, "clip"))) return bound;
    const IntegerInfo limits = iinfo(x.dtype().type());
    return std::clamp<std::int64_t>(bound.item<std::int64_t>(), limits.min,
                                    std::min<std::uint64_t>(limits.max, INT64_MAX));
  };
  const Array raised = min ? maximum(x, within_range(*min)) : copy(x);
  return max ? minimum(raised, within_range(*max)) : raised;
}

}  // namespace streamfuse
