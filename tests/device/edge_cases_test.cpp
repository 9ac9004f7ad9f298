// Kinds of fault that array libraries are known for.
#include "support/support.hpp"

namespace support {
namespace {

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
constexpr float infinity = std::numeric_limits<float>::infinity();

/// `function` gives `wanted` for copies of the arguments, at every length.
template <class Result, class... Ts>
void expect_everywhere(const auto& function, const Result& wanted, Ts... arguments) {
  for (const std::int64_t size : lengths()) {
    const auto results = sf::stream(std::vector<Ts>(size, arguments)...).map(function).to_vector();
    ASSERT_TRUE(same_bits(results, std::vector<Result>(size, wanted))) << "at length " << size;
  }
}

TEST(EdgeCases, IndicesPast32Bits) {
  if (is_simulated()) GTEST_SKIP() << "too large for a simulator";
  constexpr std::int64_t half = std::int64_t{1} << 31;
  const auto last = sf::iota(half + 5).filter([](auto index) { return index >= half + 3; });
  EXPECT_THAT(last.to_vector(), ElementsAre(2147483651, 2147483652));
}

TEST(EdgeCases, ExpansionPast32Bits) {
  if (is_simulated()) GTEST_SKIP() << "too large for a simulator";
  const auto ones = sf::iota(5).expand([](auto) { return 1 << 30; }, [](auto, auto) { return 1; });
  EXPECT_EQ(ones.sum(), 5368709120);
}

TEST(EdgeCases, NotANumberWinsMinAndMax) {
  for (const std::int64_t size : lengths()) {
    std::vector values(size + 2, 2.0F);
    values.back() = 8;
    values[size / 2] = not_a_number;
    EXPECT_TRUE(same_bits(sf::stream(values).summarize(sf::Min{}, sf::Max{}), {not_a_number, not_a_number}));
  }
}

TEST(EdgeCases, IdentitiesDoNotLeak) {
  for (const std::int64_t size : lengths()) {
    EXPECT_EQ(sf::stream(std::vector(size + 1, infinity)).min(), infinity);
    std::vector negatives(size + 1, -8);
    negatives[size / 3] = -3;
    EXPECT_EQ(sf::stream(negatives).max(), -3);
  }
}

TEST(EdgeCases, BadIndex) {
  const auto table = sf::table<int>(std::vector{1, 2, 3});
  EXPECT_ERROR(index, "index 3 is out of range for length 3",
               sf::stream(std::vector{3}).map(table).to_vector());
  EXPECT_THAT(sf::stream(std::vector{2}).map(table).to_vector(), ElementsAre(3));
}

TEST(EdgeCases, RejectedElementsAreNotLookedUp) {
  const auto table = sf::table<int>(std::vector{8, 9});
  const auto gather = [&](const std::vector<int>& indices) {
    return sf::stream(indices).filter([](auto index) { return index < 2; }).map(table).to_vector();
  };
  for (const std::int64_t size : lengths()) {
    std::vector indices(size + 3, 1'000'000'000);
    indices.front() = 1;
    indices.back() = 0;
    EXPECT_THAT(gather(indices), ElementsAre(9, 8));
  }
}

TEST(EdgeCases, ArraysCopyForeignMemory) {
  std::vector ones(4096, 1.0F);
  const auto stream = sf::stream<float>(sf::asarray(ones));
  std::ranges::fill(ones, 0);
  EXPECT_EQ(stream.sum(), 4096);
}

TEST(EdgeCases, FloatSumPast24Bits) {
  if (is_simulated()) GTEST_SKIP() << "too large for a simulator";
  EXPECT_EQ(sf::stream(std::vector((1 << 24) + 64, 1.0F)).sum(), 16777280);
}

TEST(EdgeCases, IntegerDivision) {
  const auto divide = [](auto a, auto b) { return std::array{a / b, a % b}; };
  expect_everywhere(divide, std::array{0, 0}, 5, 0);
  expect_everywhere(divide, std::array{INT32_MIN, 0}, INT32_MIN, -1);
  expect_everywhere(divide, std::array{-2, -1}, -9, 4);
}

TEST(EdgeCases, OversizedShifts) {
  const auto shift = [](auto value, auto count) { return std::array{value << count, value >> count}; };
  expect_everywhere(shift, std::array{0, 0}, 3, 32);
  expect_everywhere(shift, std::array{0, -1}, -8, 40);
}

TEST(EdgeCases, CastsSaturate) {
  const auto to_int = [](auto x) { return sf::cast<std::int32_t>(x); };
  expect_everywhere(to_int, 0, not_a_number);
  expect_everywhere(to_int, INT32_MAX, infinity);
  expect_everywhere(to_int, INT32_MIN, -1e10F);
}

TEST(EdgeCases, NoContraction) {
  expect_everywhere([](auto a, auto b) { return (a * a) - (b * b); }, 0.0F, 1 + 0x1p-12F, 1 + 0x1p-12F);
}

TEST(EdgeCases, ConstantsKeepTheirBits) {
  const auto scale = [](auto x) {
    return std::array{x * (1 + 0x1p-23F), x * infinity, x * -0.0F, x * 1234.5F, x * 0x1p-149F};
  };
  expect_everywhere(scale, std::array{1 + 0x1p-23F, infinity, -0.0F, 1234.5F, 0x1p-149F}, 1.0F);
}

TEST(EdgeCases, ChangingConstantsCompileAFewTimes) {
  sf::reset_counters();
  for (int k = 0; k < (is_simulated() ? 100 : 1000); ++k) {
    const std::vector values(1 + (k * 37 % 700), 5);
    ASSERT_EQ(sf::stream(values).map([k](auto x) { return x + k; }).to_vector(),
              std::vector(values.size(), 5 + k));
  }
  EXPECT_LE(sf::counters().compiles, 3);
}

TEST(EdgeCases, CapturesAreNeverStale) {
  int factor = 3;
  const auto scale = [&](auto x) { return x * factor; };
  expect_everywhere(scale, 6, 2);
  factor = 5;
  expect_everywhere(scale, 10, 2);
}

TEST(EdgeCases, CacheKeyTellsOperandsApart) {
  expect_everywhere([](auto p, auto q) { return (p + q) * p; }, 63, 7, 2);
  expect_everywhere([](auto p, auto q) { return (p + q) * q; }, 18, 7, 2);
}

TEST(EdgeCases, FloatScansRepeat) {
  const std::vector values(large_size(), 0.3F);
  const auto totals = sf::stream(values).scan(0.0F, plus);
  const std::vector<float> first = totals.to_vector();
  EXPECT_NEAR(first.back(), 0.3 * large_size(), 1e-5 * large_size());
  for (int turn = 1; turn < 20; ++turn) ASSERT_EQ(totals.to_vector(), first);
}

}  // namespace
}  // namespace support
