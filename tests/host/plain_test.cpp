// sf::Plain is the other tests' oracle, so it is held to literal values.
#include "support/records.hpp"
#include "support/support.hpp"

namespace support {
namespace {

using Int = sf::Plain<std::int32_t>;
using Long = sf::Plain<std::int64_t>;
using Byte = sf::Plain<std::uint8_t>;
using Float = sf::Plain<float>;
using Double = sf::Plain<double>;

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
constexpr float infinity = std::numeric_limits<float>::infinity();

/// The same type and the same bits.
template <class T>
testing::AssertionResult is(const sf::Plain<T>& got, T wanted) {
  return same_bits(got.value(), wanted);
}

TEST(Plain, IntegersWrap) {
  EXPECT_TRUE(is(Int(INT32_MAX) + 1, INT32_MIN));
  EXPECT_TRUE(is(Int(INT32_MIN) - 1, INT32_MAX));
  EXPECT_TRUE(is(Int(65537) * 65537, 131073));
  EXPECT_TRUE(is(-Int(INT32_MIN), INT32_MIN));
  EXPECT_TRUE(is(sf::abs(Int(-4)), 4));
  EXPECT_TRUE(is(sf::cast<std::int8_t>(Int(200)), std::int8_t{-56}));
}

TEST(Plain, Division) {
  EXPECT_TRUE(is(Int(-9) / 4, -2));
  EXPECT_TRUE(is(Int(-9) % 4, -1));
  EXPECT_TRUE(is(Int(5) / 0, 0));
  EXPECT_TRUE(is(Int(5) % 0, 0));
  EXPECT_TRUE(is(Int(INT32_MIN) / -1, INT32_MIN));
  EXPECT_TRUE(is(Long(INT64_MIN) % -1, std::int64_t{0}));
  EXPECT_TRUE(is(Float(1) / -0.0, -infinity));
}

TEST(Plain, Shifts) {
  EXPECT_TRUE(is(Int(3) << 4, 48));
  EXPECT_TRUE(is(Int(3) << 32, 0));
  EXPECT_TRUE(is(Int(3) << -1, 0));
  EXPECT_TRUE(is(Int(-8) >> 1, -4));
  EXPECT_TRUE(is(Int(-8) >> 40, -1));
  EXPECT_TRUE(is(Int(8) >> Long(std::int64_t{1} << 32), 0));
}

TEST(Plain, Bits) {
  EXPECT_TRUE(is(Int(12) & 10, 8));
  EXPECT_TRUE(is(Int(12) | 10, 14));
  EXPECT_TRUE(is(Int(12) ^ 10, 6));
  EXPECT_TRUE(is(~Byte(1), -2));
  EXPECT_TRUE(is(sf::popcount(Byte(0b1011'0000)), 3));
  EXPECT_TRUE(is(sf::countl_zero(Byte(0b0001'0100)), 3));
  EXPECT_TRUE(is(sf::countr_zero(Byte(0)), 8));
  EXPECT_TRUE(is(sf::rotl(Byte(0b1000'0001), 1), std::uint8_t{3}));
  EXPECT_TRUE(is(sf::rotr(Byte(0b1000'0001), 9), std::uint8_t{0b1100'0000}));
  EXPECT_TRUE(is(sf::bit_cast<std::int32_t>(Float(1)), 0x3f800000));
}

TEST(Plain, Comparisons) {
  const Int two = 2;
  EXPECT_EQ(sf::value_of(std::array{(two < 2), two <= 2, (two > 1), two >= 3, two == 2, two != 2, !two,
                                    two && false, two || false}),
            (std::array{false, true, true, false, true, false, false, false, true}));
  const Float unordered = not_a_number;
  EXPECT_EQ(sf::value_of(std::array{(unordered < 1), unordered >= 1, unordered != not_a_number,
                                    sf::isnan(unordered), sf::isfinite(unordered)}),
            (std::array{false, false, true, true, false}));
}

TEST(Plain, FloatsSaturateOnTheWayToIntegers) {
  EXPECT_TRUE(is(sf::cast<std::int32_t>(Float(not_a_number)), 0));
  EXPECT_TRUE(is(sf::cast<std::int32_t>(Float(infinity)), INT32_MAX));
  EXPECT_TRUE(is(sf::cast<std::int32_t>(Float(-1e10F)), INT32_MIN));
  EXPECT_TRUE(is(sf::cast<std::int32_t>(Float(-2.9F)), -2));
  EXPECT_TRUE(is(sf::cast<std::uint8_t>(Float(-3)), std::uint8_t{0}));
  EXPECT_TRUE(is(sf::cast<std::uint64_t>(Double(0x1p64)), UINT64_MAX));
  EXPECT_TRUE(is(sf::cast<bool>(Float(0.25F)), true));
}

TEST(Plain, MinAndMax) {
  EXPECT_TRUE(is(sf::min(Int(-1), 3), -1));
  EXPECT_TRUE(is(sf::clamp(Int(9), 0, 5), 5));
  EXPECT_TRUE(is(sf::max(Float(1), not_a_number), not_a_number));
  EXPECT_TRUE(is(sf::min(Float(0), -0.0), -0.0F));
  EXPECT_TRUE(is(sf::max(Float(-0.0F), 0), 0.0F));
}

TEST(Plain, Rounding) {
  EXPECT_TRUE(is(sf::round(Float(-2.5F)), -3.0F));
  EXPECT_TRUE(is(sf::round(Float(0.49999997F)), 0.0F));
  EXPECT_TRUE(is(sf::rint(Float(2.5F)), 2.0F));
  EXPECT_TRUE(is(sf::floor(Float(-0.5F)), -1.0F));
  EXPECT_TRUE(is(sf::ceil(Float(-0.5F)), -0.0F));
  EXPECT_TRUE(is(sf::trunc(Float(1.9F)), 1.0F));
  const Float near_one = 1 + 0x1p-12F;
  EXPECT_TRUE(is((near_one * near_one) - (1 + 0x1p-11F), 0.0F));
  EXPECT_TRUE(is(sf::fma(near_one, near_one, -(1 + 0x1p-11F)), 0x1p-24F));
}

TEST(Plain, ANumberTakesTheTracedTypeWithinItsKind) {
  EXPECT_TRUE(is(Float(2) * 2.5, 5.0F));
  EXPECT_TRUE(is(Int(2) * 2.5, 5.0));
  EXPECT_TRUE(is(Int(2) + std::int64_t{1}, 3));
  EXPECT_TRUE(is(Int(2) + Long(1), std::int64_t{3}));
  EXPECT_TRUE(is(Byte(200) + Byte(100), 300));
  EXPECT_TRUE(is(sf::sqrt(Int(9)), 3.0));
  EXPECT_ERROR(value, "the integer 5000000000 does not fit int32", Int(1) + 5'000'000'000);
  EXPECT_ERROR(value, "the integer -1 does not fit uint8", Byte(1) < -1);
}

TEST(Plain, ControlFlowAndTables) {
  const auto table = sf::table<Trade>(std::vector<Trade>{{1, 2}, {3, 4}, {5, 6}, {7, 8}}, {2, 2});
  EXPECT_TRUE(is(table(1, 0).shares, 6));
  EXPECT_ERROR(index, "index 2 is out of range for length 2", table(0, 2));
  EXPECT_TRUE(is(sf::select(Int(0), 1, Float(2)), 2.0F));
  EXPECT_TRUE(is(sf::when(Int(1) > 1, [&] { return table(9, 9).price; }, [] { return -1; }), -1.0F));
  EXPECT_TRUE(is(sf::loop(1, 6, 1, [](auto factor, auto product) { return product * factor; }), 120));
  EXPECT_TRUE(is(sf::loop(0, 3, 0, [](auto, auto total) { return total + Float(0.5F); }), 1.5F));
  EXPECT_TRUE(is(sf::loop_while(Int(1), [](auto n) { return n < 100; }, [](auto n) { return n * 3; }), 243));
}

}  // namespace
}  // namespace support
