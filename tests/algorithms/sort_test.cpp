#include <complex>

#include "algorithms/keys.hpp"
#include "support/records.hpp"

namespace support {
namespace {

constexpr float nan = std::numeric_limits<float>::quiet_NaN();
constexpr float inf = std::numeric_limits<float>::infinity();

std::vector<float> sorted(const std::vector<float>& values, sf::Order order = sf::ascending) {
  return sf::sort(sf::asarray(values), order).to_vector<float>();
}

std::vector<Trade> some_trades(std::int64_t size) {
  std::vector<Trade> trades(size);
  for (int index = 0; index < size; ++index) trades[index] = {static_cast<float>(index * 7919 % 101), index};
  return trades;
}

TEST(Sort, NansComeLastAndZerosAreEqual) {
  EXPECT_TRUE(same_bits(sorted({6, nan, 2, -nan, -inf}), {-inf, 2, 6, nan, nan}));
  EXPECT_TRUE(same_bits(sorted({6, nan, 2, -nan, -inf}, sf::descending), {6, 2, -inf, nan, nan}));
  EXPECT_TRUE(same_bits(sorted({6, inf, 2}), {2, 6, inf}));
  EXPECT_TRUE(same_bits(sorted({0.0F, 1, -0.0F, 0.0F, -1, -0.0F}), {-1, 0.0F, -0.0F, 0.0F, -0.0F, 1}));
  EXPECT_THAT(indices(sf::argsort(sf::asarray({0.0F, -1.0F, -0.0F, 0.0F}))), ElementsAre(1, 0, 2, 3));
}

TEST(Sort, AlongAnyAxis) {
  const Array x = make({2, 3}, {3, 1, 2, 0, 5, -1});
  EXPECT_ARRAY(sf::sort(x), {2, 3}, {1, 2, 3, -1, 0, 5});
  EXPECT_ARRAY(sf::sort(x, 0), {2, 3}, {0, 1, -1, 3, 5, 2});
  EXPECT_ARRAY(sf::sort(x, {}), {6}, {-1, 0, 1, 2, 3, 5});
  EXPECT_ARRAY(sf::argsort(x, 0), {2, 3}, {1, 0, 1, 0, 1, 0});
  EXPECT_ARRAY(sf::sort(x(1)), {3}, {-1, 0, 5});
  EXPECT_ARRAY(x, {2, 3}, {3, 1, 2, 0, 5, -1});
  EXPECT_EQ(sf::sort(sf::zeros({3, 0})).shape(), (sf::Shape{3, 0}));
  EXPECT_EQ(sf::argsort(sf::zeros({0, 3}, sf::complex64)).shape(), (sf::Shape{0, 3}));
  EXPECT_ERROR(index, "axis", sf::sort(x, 2));
}

TEST(Sort, RecordsAsPayloadAndAsKeys) {
  const std::vector<Nested> records = random_values<Nested>(301);
  const Keys keys(sf::int32, Pattern::few, 301);
  std::vector<Nested> wanted;
  std::ranges::transform(keys.order(), std::back_inserter(wanted),
                         [&](std::int64_t place) { return records[place]; });
  EXPECT_TRUE(
      same_bits(sf::sort_by_key(keys.array, sf::asarray(records)).values.to_vector<Nested>(), wanted));

  std::vector<Padded> padded = random_values<Padded>(301);
  const Array by_members = sf::sort(sf::asarray(padded));
  std::ranges::sort(
      padded, {}, [](const Padded& each) { return std::tuple(each.tag, each.wide, each.narrow, each.flag); });
  EXPECT_TRUE(same_bits(by_members.to_vector<Padded>(), padded));

  EXPECT_ARRAY(sf::sort_by_key(sf::asarray({2, 1}), make({2, 2}, {1, 2, 3, 4})).values, {2, 2}, {3, 4, 1, 2});
  EXPECT_ERROR(value, "does not match", sf::sort_by_key(sf::asarray({2, 1}), sf::asarray({1})));
}

TEST(Sort, ComplexNumbersAsInNumPy) {
  using Z = std::complex<float>;
  EXPECT_THAT(indices(sf::argsort(sf::asarray({Z(nan, 0), Z(1, nan), Z(2, 0), Z(1, 5), Z(1, -5)}))),
              ElementsAre(4, 3, 2, 1, 0));
}

TEST(Sort, BySeveralKeys) {
  const Keys first(sf::int64, Pattern::few, 600);
  const Keys second(sf::float32, Pattern::extremes, 600, 2);
  Indices wanted = second.order(sf::descending, {0, 300, 600});
  for (const auto row : {wanted.begin(), wanted.begin() + 300}) {
    std::stable_sort(row, row + 300,
                     [&](std::int64_t a, std::int64_t b) { return first.values[a] < first.values[b]; });
  }
  for (std::int64_t& position : wanted) position %= 300;
  EXPECT_EQ(indices(sf::argsort_by(
                {{first.array.reshape({2, 300})}, {second.array.reshape({2, 300}), sf::descending}})),
            wanted);
  EXPECT_ERROR(value, "one shape", sf::argsort_by({{first.array}, {sf::asarray({1})}}));
}

TEST(Sort, StreamsByKeyAndByComparator) {
  for (const std::int64_t size : {0, 1, 2, 9, 64, 1001, 20001}) {
    const std::vector<Trade> trades = some_trades(size);
    std::vector<Trade> wanted = trades;
    std::ranges::stable_sort(wanted, std::greater(), &Trade::price);
    EXPECT_TRUE(same_bits(sf::sort_by(
                              sf::stream(trades), [](auto t) { return t.price; }, sf::descending)
                              .to_vector<Trade>(),
                          wanted));
    EXPECT_TRUE(same_bits(sf::sort_with(sf::stream(trades), [](auto a, auto b) { return a.price > b.price; })
                              .to_vector<Trade>(),
                          wanted));
  }
  EXPECT_ARRAY(sf::sort(sf::iota(4).map([](auto i) { return -i; })), {4}, {-3, -2, -1, 0});
}

TEST(Sort, AComparatorThatIsNoOrderLosesNothingSilently) {
  std::vector<float> values(500);
  for (int index = 0; index < 500; ++index) {
    values[index] = index % 3 == 0 ? nan : static_cast<float>(index * 7919 % 1009);
  }
  EXPECT_ERROR(value, "strict weak order",
               sf::sort_with(sf::stream(values), [](auto a, auto b) { return a < b; }));
}

TEST(Sort, BadOffsetsAreRefused) {
  const Array x = sf::asarray({3, 2, 1});
  for (const Indices& offsets : {Indices{}, {0}, {1, 3}, {0, 2}, {0, 4, 3}, {0, INT64_MIN, 3}, {0, 4}}) {
    EXPECT_ERROR(value, "offsets must rise", sf::sort_segments(x, sf::asarray(offsets)));
  }
  EXPECT_ERROR(type, "integers", sf::sort_segments(x, sf::asarray({0.0, 3.0})));
  EXPECT_ARRAY(sf::sort_segments_by_key(x, x, sf::asarray(Indices{0, 2, 3})).values, {3}, {2, 3, 1});
}

TEST(Merge, IsStableAndChecksItsInputs) {
  for (const auto& [left, right] : {std::pair(0, 5), {5, 0}, {1, 1}, {700, 13}, {999, 2000}}) {
    std::vector<Trade> trades = some_trades(left + right);
    const auto middle = trades.begin() + left;
    std::ranges::stable_sort(trades.begin(), middle, {}, &Trade::price);
    std::ranges::stable_sort(middle, trades.end(), {}, &Trade::price);
    const Array merged = sf::merge_with(sf::stream(std::span(trades.begin(), middle)),
                                        sf::stream(std::span(middle, trades.end())),
                                        [](auto a, auto b) { return a.price < b.price; });
    std::ranges::inplace_merge(trades, middle, {}, &Trade::price);
    EXPECT_TRUE(same_bits(merged.to_vector<Trade>(), trades));
  }
  EXPECT_TRUE(
      same_bits(sf::merge(sf::asarray({0.0F, 2.0F, nan}), sf::asarray({-0.0F, inf})).to_vector<float>(),
                {0.0F, -0.0F, 2, inf, nan}));
  EXPECT_ERROR(value, "must be sorted", sf::merge(sf::asarray({1.0F}), sf::asarray({2.0F, 1.0F})));
}

TEST(Merge, IsSorted) {
  EXPECT_TRUE(sf::is_sorted(sf::asarray({0.0F, -0.0F, 1.0F, nan, nan})));
  EXPECT_TRUE(sf::is_sorted(sf::zeros({0})));
  EXPECT_EQ(sf::sorted_until(sf::asarray({1.0F, nan, 2.0F})), 2);
  EXPECT_EQ(sf::sorted_until(sf::asarray({3.0F, 2.0F, 2.0F, 4.0F}), sf::descending), 3);
  EXPECT_EQ(sf::sorted_until_with(sf::iota(9), [](auto a, auto b) { return a % 5 < b % 5; }), 5);
}

TEST(Partition, KeepsBothPartsInOrder) {
  const sf::Partition parts = sf::partition(sf::iota(7), [](auto i) { return i % 3 == 1; });
  EXPECT_ARRAY(parts.elements, {7}, {1, 4, 0, 2, 3, 5, 6});
  EXPECT_EQ(parts.count, 2);
}

TEST(Shuffle, IsAFairPermutationAndTheSameEverywhere) {
  sf::Random random(3);
  const Indices order = indices(sf::shuffle(sf::arange(3000), random));
  Indices all = order;
  std::ranges::sort(all);
  EXPECT_EQ(all, indices(sf::arange(3000)));
  EXPECT_NEAR(std::count_if(order.begin(), order.begin() + 1500, [](auto each) { return each < 1500; }), 750,
              60);
  const sf::DeviceScope here{sf::Device("cpu")};
  sf::Random again(3);
  EXPECT_EQ(indices(sf::permutation(3000, again)), order);
}

}  // namespace
}  // namespace support
