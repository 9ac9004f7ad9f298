#include "algorithms/keys.hpp"

namespace support {
namespace {

TEST(Select, TopKAndNthElementAreThoseOfASort) {
  for (const Pattern pattern : all_patterns) {
    if (!is_host() && pattern != Pattern::extremes) continue;
    for (const std::int64_t size : {std::int64_t{1000}, large_size()}) {
      const Keys keys(sf::float32, pattern, size);
      const Indices order = keys.order(sf::descending);
      for (const std::int64_t k : {0, 1, 100}) {
        const sf::Picked top = sf::top_k(keys.array, k);
        const Indices wanted(order.begin(), order.begin() + k);
        EXPECT_EQ(indices(top.indices), wanted) << keys.name;
        EXPECT_TRUE(keys.match(top.values, wanted));
      }
      for (const std::int64_t n : {size / 3, size - 1}) {
        EXPECT_TRUE(keys.match(sf::nth_element(keys.array, n, -1, sf::descending), {order[n]}));
      }
    }
  }
}

TEST(Select, InEachRow) {
  for (const std::int64_t length : {5, 3000, is_host() ? 70000 : 1}) {
    const Keys keys(sf::float64, Pattern::extremes, 3 * length);
    const Array rows = keys.array.reshape({3, length});
    const std::int64_t k = std::min<std::int64_t>(length, 4);
    EXPECT_TRUE(same(sf::top_k(rows.transpose(), k, 0, sf::ascending).indices.transpose(),
                     sf::argsort(rows)(_, slice(_, k))));
    EXPECT_TRUE(same(sf::nth_element(rows, length / 2), sf::sort(rows)(_, length / 2)));
  }
  EXPECT_ERROR(value, "k must be", sf::top_k(sf::zeros({3}), 4));
  EXPECT_ERROR(index, "out of range", sf::nth_element(sf::zeros({3}), -4));
}

TEST(Select, ASampleThatMisleadsStillGivesTheRightElement) {
  if (!is_host()) GTEST_SKIP() << "the path does not depend on the device";
  // The sampled places are those that select.cpp picks, and they alone hold large values.
  const std::int64_t size = 1 << 18;
  const auto samples = static_cast<std::int64_t>(std::pow(size, 2.0 / 3) / 8);
  const std::int64_t step = size / samples;
  std::vector<int> values(size, 0);
  for (std::int64_t index = 0; index < samples; ++index) {
    values[(index * step) + (((index * 0x9E3779B97F4A7C15U) >> 48) * step >> 16)] = 1;
  }
  EXPECT_EQ(sf::nth_element(sf::asarray(values), size / 2).item<int>(), 0);
  EXPECT_EQ(sf::nth_element(sf::asarray(values), size / 2, -1, sf::descending).item<int>(), 0);
}

TEST(Select, MediansAndQuantilesAsInNumPy) {
  const Array x = make({2, 4}, {7, 1, 4, 10, 2, 2, 9, 3});
  EXPECT_ARRAY(sf::median(x), {}, {3.5});
  EXPECT_ARRAY(sf::median(x, 1, sf::keepdims), {2, 1}, {5.5, 2.5});
  EXPECT_ARRAY(sf::quantile(x, 0.25, 1), {2}, {3.25, 2});
  EXPECT_ARRAY(sf::quantile(x, sf::asarray({0.0, 0.1, 0.5, 0.95, 1.0})), {5}, {1, 1.7, 3.5, 9.65, 10}, 1e-12);
  EXPECT_ARRAY(sf::median(make<double>({3, 3}, {1, sf::nan, 0, sf::inf, 1, sf::inf, 5, 4, 6}), 1), {3},
               {sf::nan, sf::inf, 5});
  EXPECT_ARRAY(sf::median(sf::asarray({1.5e308, 1.7e308})), {}, {1.6e308});
  EXPECT_ERROR(value, "from 0 to 1", sf::quantile(x, 50));
  EXPECT_ERROR(value, "at least one element", sf::median(sf::zeros({2, 0}), 1));
}

}  // namespace
}  // namespace support
