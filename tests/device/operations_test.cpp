// Exact operations give sf::Plain's bits. A kernel holds many, since each takes a while to build.
#include "support/model.hpp"

namespace support {
namespace {

template <class T>
using Operands = std::array<T, 3>;

template <class T>
auto comparisons(sf::Var<T> a, sf::Var<T> b) {
  return std::array{a == b, a != b, (a < b), a <= b, (a > b), a >= b, a && b, a || b, !a};
}

/// Widened again, so that one array holds them all.
template <class T>
auto casts(sf::Var<T> a) {
  using namespace std;  // NOLINT(google-build-using-namespace): only for the integer types' names
  return std::array<sf::Var<int64_t>, 10>{sf::cast<bool>(a),     sf::cast<int8_t>(a),
                                          sf::cast<uint8_t>(a),  sf::cast<int16_t>(a),
                                          sf::cast<uint16_t>(a), sf::cast<int32_t>(a),
                                          sf::cast<uint32_t>(a), sf::cast<int64_t>(a),
                                          sf::cast<uint64_t>(a), sf::cast<int64_t>(sf::cast<float>(a))};
}

template <class T>
void expect_integer_operations() {
  const auto operations = [](const sf::Traced<Operands<T>>& operands) {
    const auto [a, b, c] = operands;
    const auto bits = sf::cast<std::make_unsigned_t<T>>(a);
    const std::array<sf::Var<T>, 24> arithmetic{a + b,
                                                a - b,
                                                a * b,
                                                a / b,
                                                a % b,
                                                -a,
                                                ~a,
                                                a & b,
                                                a | b,
                                                a ^ b,
                                                a << b,
                                                a >> b,
                                                a / 7,
                                                a % 10,
                                                sf::min(a, b),
                                                sf::max(a, b),
                                                sf::abs(a),
                                                sf::clamp(a, b, c),
                                                sf::select(c, a, b),
                                                sf::popcount(bits),
                                                sf::countl_zero(bits),
                                                sf::countr_zero(bits),
                                                sf::rotl(bits, b),
                                                sf::rotr(bits, b)};
    return std::tuple(arithmetic, comparisons(a, b), casts(a));
  };
  expect_agreement<Operands<T>>([&](const auto& items) { return items.map(operations).to_vector(); },
                                few_lengths());
}

template <class T>
void expect_float_operations() {
  const auto operations = [](const sf::Traced<Operands<T>>& operands) {
    const auto [a, b, c] = operands;
    const auto sign = sf::select(sf::isnan(b), 1, b);
    const std::array<sf::Var<T>, 20> arithmetic{a + b,
                                                a - b,
                                                a * b,
                                                a / b,
                                                (a * b) + c,
                                                -a,
                                                sf::sqrt(a),
                                                sf::abs(a),
                                                sf::min(a, b),
                                                sf::max(a, b),
                                                sf::fma(a, b, c),
                                                sf::copysign(a, sign),
                                                sf::floor(a),
                                                sf::ceil(a),
                                                sf::trunc(a),
                                                sf::rint(a),
                                                sf::round(a),
                                                sf::pow(a, 2),
                                                sf::cast<float>(a),
                                                sf::cast<T>(sf::bit_cast<sf::detail::UnsignedLike<T>>(sign))};
    const std::array tests{sf::isnan(a), sf::isinf(a), sf::isfinite(a), sf::signbit(sign)};
    return std::tuple(arithmetic, comparisons(a, b), tests, casts(a));
  };
  expect_agreement<Operands<T>>([&](const auto& items) { return items.map(operations).to_vector(); },
                                few_lengths());
}

TEST(Operations, Int8) { expect_integer_operations<std::int8_t>(); }
TEST(Operations, Uint16) { expect_integer_operations<std::uint16_t>(); }
TEST(Operations, Int32) { expect_integer_operations<std::int32_t>(); }
TEST(Operations, Uint32) { expect_integer_operations<std::uint32_t>(); }
TEST(Operations, Int64) { expect_integer_operations<std::int64_t>(); }
TEST(Operations, Uint64) { expect_integer_operations<std::uint64_t>(); }

TEST(Operations, Float32) {
  SKIP_WITHOUT("exact-division");
  expect_float_operations<float>();
}

TEST(Operations, Float64) {
  SKIP_WITHOUT("fp64");
  expect_float_operations<double>();
}

}  // namespace
}  // namespace support
