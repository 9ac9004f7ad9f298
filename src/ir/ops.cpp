#include "ir/ops.hpp"

#include <bit>
#include <cmath>
#include <concepts>
#include <limits>

namespace streamfuse::ir {

namespace {

template <class T>
concept Real = std::floating_point<T>;
template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool>;
template <class T>
concept Numeric = Real<T> || Integer<T>;

/// Integer arithmetic is done in this type, where it wraps.
template <class T>
using Wrapping = std::conditional_t<Real<T>, T, std::uint64_t>;

template <Numeric T>
T negate(T a) {
  return static_cast<T>(-static_cast<Wrapping<T>>(a));
}

template <Numeric T>
T divide(T a, T b) {
  if (Integer<T> && b == 0) return 0;
  if (std::signed_integral<T> && b == static_cast<T>(-1)) return negate(a);
  return static_cast<T>(a / b);
}

template <Integer T>
T remainder(T a, T b) {
  return b == 0 || (std::signed_integral<T> && b == static_cast<T>(-1)) ? 0 : static_cast<T>(a % b);
}

template <Integer T>
T shift_left(T a, T count) {
  return to_bits(count) >= 8 * sizeof(T) ? 0 : static_cast<T>(to_bits(a) << count);
}

template <Integer T>
T shift_right(T a, T count) {
  if (to_bits(count) < 8 * sizeof(T)) return static_cast<T>(a >> count);
  return static_cast<T>(std::signed_integral<T> ? a >> (8 * sizeof(T) - 1) : 0);
}

template <bool least, class T>
T extreme(T a, T b) {
  if constexpr (Real<T>) {
    if (std::isnan(a) || std::isnan(b)) return a + b;
    if (a == b) return std::signbit(a) == least ? a : b;
  }
  return (a < b) == least ? a : b;
}

template <class To, class From>
To convert(From value) {
  if constexpr (Real<From> && Integer<To>) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(value)) return 0;
    if (value <= static_cast<From>(Limits::min())) return Limits::min();
    if (value >= static_cast<From>(Limits::max())) return Limits::max();
  }
  return static_cast<To>(value);
}

template <class Function, class T>
constexpr Evaluator over_lanes() {
  using Lanes = const Bits*;
  if constexpr (std::invocable<Function, T>) {
    return [](Lanes a, Lanes, Lanes, Bits* out, std::size_t count) {
      for (std::size_t i = 0; i < count; ++i) out[i] = to_bits(Function{}(from_bits<T>(a[i])));
    };
  } else if constexpr (std::invocable<Function, T, T>) {
    return [](Lanes a, Lanes b, Lanes, Bits* out, std::size_t count) {
      for (std::size_t i = 0; i < count; ++i) {
        out[i] = to_bits(Function{}(from_bits<T>(a[i]), from_bits<T>(b[i])));
      }
    };
  } else if constexpr (std::invocable<Function, T, T, T>) {
    return [](Lanes a, Lanes b, Lanes c, Bits* out, std::size_t count) {
      for (std::size_t i = 0; i < count; ++i) {
        out[i] = to_bits(Function{}(from_bits<T>(a[i]), from_bits<T>(b[i]), from_bits<T>(c[i])));
      }
    };
  } else {
    return nullptr;
  }
}

/// The function's constraints are the op's typing rule.
template <class Function>
constexpr auto meaning(Function /*function*/) {
  std::array<Evaluator, type_count> by_type{};
  for (std::size_t type = 0; type < type_count; ++type) {
    by_type[type] = visit(static_cast<Type>(type), []<class T>(T) { return over_lanes<Function, T>(); });
  }
  return by_type;
}

template <class To>
constexpr auto conversions = meaning([](auto value) { return convert<To>(value); });

void copy_lanes(const Bits* a, const Bits* /*b*/, const Bits* /*c*/, Bits* out, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) out[i] = a[i];
}

void select_lanes(const Bits* flag, const Bits* a, const Bits* b, Bits* out, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) out[i] = flag[i] != 0 ? a[i] : b[i];
}

// clang-format off
#define ROW(op, ...) OpInfo{Op::op, #op, __VA_ARGS__}
#define UNARY(Kind, result) meaning([]<Kind T>(T a) { return static_cast<T>(result); })
#define BINARY(Kind, result) meaning([]<Kind T>(T a, T b) { return static_cast<T>(result); })
#define WRAPPING(symbol) BINARY(Numeric, static_cast<Wrapping<T>>(a) symbol static_cast<Wrapping<T>>(b))
#define COMPARE(symbol) meaning([]<class T>(T a, T b) { return a symbol b; })
#define MATH1(op) ROW(op, 1, 30, "", {}, UNARY(Real, std::op(a)))
#define MATH2(op) ROW(op, 2, 60, "", {}, BINARY(Real, std::op(a, b)))

constexpr std::array table = {
    ROW(parameter, 0), ROW(literal, 0), ROW(constant, 0), ROW(argument, 0), ROW(team_size, 0), ROW(load, 1, 16),
    ROW(variable, 1), ROW(read, 1), ROW(across, 1, 16), ROW(load_latest, 1, 4),
    ROW(fetch_min, 2, 16, "", {"umin"}), ROW(fetch_max, 2, 16, "", {"umax"}),
    ROW(fetch_add, 2, 16, "", {"add"}), ROW(fetch_or, 2, 16, "", {"or"}),
    ROW(write, 2, 1),
    ROW(store, 2, 2), ROW(append, 1, 16), ROW(prefetch, 1, 1), ROW(barrier, 0, 16),
    ROW(begin_count, 2, 2), ROW(begin_if, 1, 1), ROW(end_if, 0),
    ROW(begin_loop, 0), ROW(exit_unless, 1, 2), ROW(end_loop, 0), ROW(require, 3, 2),
    ROW(cast, 1, 1), ROW(bit_cast, 1), ROW(select, 3, 1),

    ROW(equal,       2, 1,  "==", {"icmp eq", "icmp eq", "fcmp oeq"},   COMPARE(==)),
    ROW(not_equal,   2, 1,  "!=", {"icmp ne", "icmp ne", "fcmp une"},   COMPARE(!=)),
    ROW(less,        2, 1,  "<",  {"icmp slt", "icmp ult", "fcmp olt"}, COMPARE(<)),
    ROW(less_equal,  2, 1,  "<=", {"icmp sle", "icmp ule", "fcmp ole"}, COMPARE(<=)),
    ROW(add,         2, 1,  "+",  {"add", "add", "fadd"},    WRAPPING(+)),
    ROW(subtract,    2, 1,  "-",  {"sub", "sub", "fsub"},    WRAPPING(-)),
    ROW(multiply,    2, 1,  "*",  {"mul", "mul", "fmul"},    WRAPPING(*)),
    ROW(divide,      2, 10, "/",  {"sdiv", "udiv", "fdiv"},  BINARY(Numeric, divide(a, b))),
    ROW(remainder,   2, 12, "%",  {"srem", "urem", ""},      BINARY(Integer, remainder(a, b))),
    ROW(negate,      1, 1,  "-",  {"", "", "fneg"},          UNARY(Numeric, negate(a))),
    ROW(min,         2, 1,  "",   {"@smin", "@umin", ""},    BINARY(class, extreme<true>(a, b))),
    ROW(max,         2, 1,  "",   {"@smax", "@umax", ""},    BINARY(class, extreme<false>(a, b))),
    ROW(bit_and,     2, 1,  "&",  {"and", "and", ""},        BINARY(std::integral, a & b)),
    ROW(bit_or,      2, 1,  "|",  {"or", "or", ""},          BINARY(std::integral, a | b)),
    ROW(bit_xor,     2, 1,  "^",  {"xor", "xor", ""},        BINARY(std::integral, a ^ b)),
    ROW(shift_left,  2, 1,  "<<", {"shl", "shl", ""},        BINARY(Integer, shift_left(a, b))),
    ROW(shift_right, 2, 1,  ">>", {"ashr", "lshr", ""},      BINARY(Integer, shift_right(a, b))),
    ROW(popcount,    1, 4,  "",   {"@ctpop", "@ctpop", ""},  UNARY(Integer, std::popcount(to_bits(a)))),
    ROW(countl_zero, 1, 4,  "",   {"@ctlz", "@ctlz", ""},    UNARY(Integer, (8 * sizeof(T)) - std::bit_width(to_bits(a)))),
    ROW(abs,         1, 1,  "",   {"", "", "@fabs"},         UNARY(Real, std::abs(a))),
    ROW(copysign,    2, 1,  "",   {"", "", "@copysign"},     BINARY(Real, std::copysign(a, b))),
    ROW(fma,         3, 1,  "",   {"", "", "@fma"},          meaning([]<Real T>(T a, T b, T c) { return std::fma(a, b, c); })),
    ROW(sqrt,        1, 10, "",   {"", "", "@sqrt"},         UNARY(Real, std::sqrt(a))),
    ROW(floor,       1, 1,  "",   {"", "", "@floor"},        UNARY(Real, std::floor(a))),
    ROW(ceil,        1, 1,  "",   {"", "", "@ceil"},         UNARY(Real, std::ceil(a))),
    ROW(trunc,       1, 1,  "",   {"", "", "@trunc"},        UNARY(Real, std::trunc(a))),
    ROW(rint,        1, 1,  "",   {"", "", "@rint"},         UNARY(Real, std::rint(a))),

    MATH2(fmod), MATH1(cbrt), MATH2(hypot), MATH2(pow),
    MATH1(exp), MATH1(exp2), MATH1(expm1), MATH1(log), MATH1(log2), MATH1(log10), MATH1(log1p),
    MATH1(sin), MATH1(cos), MATH1(tan), MATH1(asin), MATH1(acos), MATH1(atan), MATH2(atan2),
    MATH1(sinh), MATH1(cosh), MATH1(tanh), MATH1(asinh), MATH1(acosh), MATH1(atanh),
    MATH1(erf), MATH1(erfc),
};
// clang-format on

constexpr bool rows_are_in_order() {
  for (std::size_t row = 0; row < table.size(); ++row) {
    if (table[row].op != static_cast<Op>(row)) return false;
  }
  return table.back().op == Op::erfc;
}
static_assert(rows_are_in_order());

}  // namespace

const OpInfo& info(Op op) { return table[static_cast<std::size_t>(op)]; }

Evaluator evaluator(Op op, Type operand, Type result) {
  const auto index = static_cast<std::size_t>(operand);
  switch (op) {
    case Op::cast: return visit(result, [&]<class To>(To) { return conversions<To>[index]; });
    case Op::bit_cast: return size_of(operand) == size_of(result) ? copy_lanes : nullptr;
    case Op::select: return select_lanes;
    default: return info(op).evaluators[index];
  }
}

std::optional<Bits> identity_of(Op op, Type type) {
  switch (op) {
    case Op::add: return bits_as(type, -0.0);
    case Op::multiply: return bits_as(type, 1);
    case Op::min: return highest_of(type);
    case Op::max: return lowest_of(type);
    case Op::bit_and: return bits_as(type, -1);
    case Op::bit_or:
    case Op::bit_xor: return 0;
    default: return std::nullopt;
  }
}

Bits evaluate(Op op, Type operand, Type result, Bits a, Bits b, Bits c) {
  Bits out = 0;
  evaluator(op, operand, result)(&a, &b, &c, &out, 1);
  return out;
}

}  // namespace streamfuse::ir
