// The stream interface, against literal values.
#include "support/model.hpp"
#include "support/records.hpp"

namespace support {
namespace {

const std::vector<Trade> trades{{10, 3}, {2.5F, 100}, {40, 5}, {1, 1}};

TEST(Streams, MapFilterSum) {
  const float limit = 100;
  const float large = sf::stream(trades)
                          .map([](auto t) { return t.price * t.shares; })
                          .filter([limit](auto value) { return value > limit; })
                          .sum();
  EXPECT_EQ(large, 450);
}

TEST(Streams, ZipAndExpand) {
  const std::vector<std::int32_t> starts{10, 20, 30};
  const std::array<std::int32_t, 3> lengths{2, 0, 3};
  const std::vector<std::int32_t> runs =
      sf::stream(starts, lengths)
          .expand([](auto, auto length) { return length; },
                  [](auto start, auto, auto rank) { return start + sf::cast<std::int32_t>(rank); })
          .to_vector();
  EXPECT_THAT(runs, ElementsAre(10, 11, 30, 31, 32));
}

TEST(Streams, ReduceTakesTheCommonType) {
  SKIP_WITHOUT("fp64");
  const auto height = [](auto index) { return index * (10 - index); };
  const auto peak = sf::iota(11).map(height).reduce(0.0, [](auto a, auto b) { return sf::max(a, b); });
  static_assert(std::is_same_v<decltype(peak), const double>);
  EXPECT_EQ(peak, 25);
}

TEST(Streams, InitialValueIsAppliedOnce) {
  const std::vector counts{3, 0, 4};
  EXPECT_THAT(sf::stream(counts).scan(0, [](auto a, auto b) { return a + b; }).to_vector(),
              ElementsAre(3, 3, 7));
  EXPECT_THAT(sf::stream(counts).exclusive_scan(10, plus).to_vector(), ElementsAre(10, 13, 13));
  EXPECT_EQ(sf::stream(std::vector(large_size(), 1)).reduce(1000, plus), large_size() + 1000);
}

TEST(Streams, LookUpLoopAndReturnARecord) {
  const std::vector rate_by_year{2.0F, 0.5F, 3.0F};
  const int years = 3;
  auto rates = sf::table<float>(rate_by_year);
  const sf::Array grown =
      sf::stream(trades)
          .map([&](auto t) {
            t.price = sf::loop(0, years, t.price, [&](auto year, auto price) { return price * rates(year); });
            return t;
          })
          .to_array();
  EXPECT_TRUE(same_bits(grown.to_vector<Trade>(), {{30, 3}, {7.5F, 100}, {120, 5}, {3, 1}}));
}

TEST(Streams, SeveralResultsFromOnePass) {
  const std::vector<std::int8_t> bytes{100, -7, 100, 100};
  sf::reset_counters();
  EXPECT_EQ(sf::stream(bytes).summarize(sf::Sum{}, sf::Count{}, sf::Min{}, sf::Max{}),
            std::tuple(293, 4, -7, 100));
  EXPECT_EQ(sf::counters().launches, 1);
}

TEST(Streams, Empty) {
  const auto none = sf::stream(std::vector<float>{});
  EXPECT_TRUE(same_bits(none.sum(), 0.0F));
  EXPECT_EQ(none.count(), 0);
  EXPECT_THAT(none.scan(1.0F, plus).to_vector(), IsEmpty());
  EXPECT_EQ(none.to_array().size(), 0);
  EXPECT_ERROR(value, "need at least one element", none.max());
  EXPECT_ERROR(value, "need at least one element", sf::iota(999).filter([](auto x) { return x < 0; }).min());
}

TEST(Streams, ContainerIsReadWhenTheStreamRuns) {
  std::vector values{1, 2};
  const auto borrowed = sf::stream(values);
  const sf::Array owned = sf::asarray(values);
  values.assign(500, 3);
  EXPECT_EQ(borrowed.sum(), 1500);
  EXPECT_EQ(sf::stream<int>(owned).sum(), 3);
}

TEST(Streams, UnalignedSpans) {
  const auto input = random_values<std::uint8_t>(large_size());
  const std::span shifted = std::span(input).subspan(3);
  std::vector<std::int64_t> output(input.size(), -1);
  std::vector<std::int64_t> wanted = output;
  std::ranges::copy(shifted, wanted.begin() + 1);
  const auto widened = sf::stream(shifted).map([](auto x) { return sf::cast<std::int64_t>(x); });
  EXPECT_EQ(widened.write_to(std::span(output).subspan(1)), std::ssize(shifted));
  EXPECT_TRUE(same_bits(output, wanted));
}

TEST(Streams, OutputsTooLargeForTheCache) {
  if (is_simulated()) GTEST_SKIP() << "too large for a simulator";
  constexpr std::int64_t size = 3'000'001;
  std::vector<std::int64_t> wanted(size);
  std::iota(wanted.begin(), wanted.end(), 0);
  EXPECT_TRUE(same_bits(sf::iota(size).to_vector(), wanted));
  EXPECT_TRUE(same_bits(sf::iota(size + 99).filter([](auto x) { return x < size; }).to_vector(), wanted));
}

TEST(Streams, WriteOverAnInput) {
  for (const std::int64_t size : lengths()) {
    std::vector<int> values(size + 1);
    std::iota(values.begin(), values.end(), 0);
    std::vector<int> wanted = values;
    std::shift_right(wanted.begin(), wanted.end(), 1);
    sf::stream(std::span(values).first(size)).write_to(std::span(values).subspan(1));
    ASSERT_TRUE(same_bits(values, wanted));

    const auto is_odd = [](auto x) { return x % 2 == 1; };
    values.resize(sf::stream(values).filter(is_odd).write_to(values));
    ASSERT_TRUE(same_bits(values, Model(wanted).filter(is_odd).to_vector()));
  }
}

TEST(Streams, FailedWriteLeavesTheOutputAlone) {
  std::vector<std::int64_t> output(900, -1);
  const auto table = sf::table<std::int64_t>(std::vector<std::int64_t>(800));
  EXPECT_ERROR(value, "has 901 elements, but the output has room for 900", sf::iota(901).write_to(output));
  EXPECT_ERROR(value, "has 950 elements",
               sf::iota(999).filter([](auto x) { return x < 950; }).write_to(output));
  EXPECT_ERROR(index, "out of range for length 800", sf::iota(900).map(table).write_to(output));
  EXPECT_THAT(output, testing::Each(-1));
}

TEST(Streams, ExpansionsNest) {
  const auto rank_of = [](auto, auto rank) { return rank; };
  EXPECT_THAT(sf::iota(5).expand(identity, rank_of).expand(identity, rank_of).to_vector(),
              ElementsAre(0, 0, 0, 1, 0, 0, 1, 0, 1, 2));
}

TEST(Streams, BadCounts) {
  const auto expanded = [](std::vector<std::int64_t> counts) {
    return sf::stream(std::move(counts)).expand(identity, plus);
  };
  EXPECT_ERROR(value, "a count cannot be negative, but one is -4", expanded({2, -4, 1}).to_vector());
  EXPECT_ERROR(value, "less than 2^62", expanded({INT64_MAX, INT64_MAX, 2}).sum());
  EXPECT_ERROR(memory, "out of memory", expanded({std::int64_t{1} << 50}).to_vector());
  EXPECT_ERROR(memory, "out of memory", expanded({std::int64_t{1} << 50}).to_array());
  EXPECT_EQ(expanded({2, 1}).sum(), 6);
}

TEST(Streams, RejectedItemsMayHaveNegativeCounts) {
  const auto positive = sf::stream(std::vector{2, -4, 1}).filter([](auto x) { return x > 0; });
  EXPECT_THAT(positive.expand(identity, plus).to_vector(), ElementsAre(2, 3, 1));
}

TEST(Streams, FastMathStaysClose) {
  const auto scope = sf::fast_math();
  const auto roots = sf::iota(1000).map([](auto index) { return sf::sqrt(sf::cast<float>(index)) / 3; });
  EXPECT_NEAR(roots.sum(), 7021.944, 0.02);
}

}  // namespace
}  // namespace support
