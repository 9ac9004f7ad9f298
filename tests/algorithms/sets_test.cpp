#include "algorithms/keys.hpp"

namespace support {
namespace {

TEST(Sets, CountRepeatsAsTheStandardLibraryDoes) {
  for (const auto& [left, right] : {std::pair(0, 0), {0, 4}, {4, 0}, {40, 25}, {1500, 900}}) {
    const Array a = noise({left}) * noise({left}, 2);
    const Array b = noise({right}, 3) * 2;
    std::vector<int> first = a.to_vector<int>();
    std::vector<int> second = b.to_vector<int>();
    std::ranges::sort(first);
    std::ranges::sort(second);
    const auto wanted = [&](const auto& operation) {
      std::vector<int> result;
      operation(first, second, std::back_inserter(result));
      return result;
    };
    EXPECT_EQ(sf::set_union(a, b).to_vector<int>(), wanted(std::ranges::set_union));
    EXPECT_EQ(sf::set_intersection(a, b).to_vector<int>(), wanted(std::ranges::set_intersection));
    EXPECT_EQ(sf::set_difference(a, b).to_vector<int>(), wanted(std::ranges::set_difference));
    EXPECT_EQ(sf::set_symmetric_difference(a, b).to_vector<int>(),
              wanted(std::ranges::set_symmetric_difference));
  }
}

TEST(Sets, OfDistinctValuesAsInNumPy) {
  const Array a = sf::asarray({3.0, sf::nan, 1.0, 3.0, 2.0});
  const Array b = sf::asarray({4.0, 3.0, sf::nan, 4.0});
  EXPECT_ARRAY(sf::union1d(a, b), {5}, {1, 2, 3, 4, sf::nan});
  EXPECT_ARRAY(sf::intersect1d(a, b), {1}, {3});
  EXPECT_ARRAY(sf::setdiff1d(a, b), {3}, {1, 2, sf::nan});
  EXPECT_ARRAY(sf::setxor1d(a, b), {5}, {1, 2, 4, sf::nan, sf::nan});
}

TEST(Sets, JoinGivesEveryPairOfEqualKeys) {
  for (const std::int64_t size : {0, 1, 300}) {
    const Keys left(sf::float32, Pattern::extremes, size);
    const Keys right(sf::float32, Pattern::extremes, 200, 2);
    Indices from_left;
    Indices from_right;
    for (std::int64_t pair = 0; pair < size * 200; ++pair) {
      if (left.values[pair / 200] != right.values[pair % 200]) continue;
      from_left.push_back(pair / 200);
      from_right.push_back(pair % 200);
    }
    const sf::Pairs pairs = sf::join(left.array, right.array);
    EXPECT_EQ(indices(pairs.left), from_left);
    EXPECT_EQ(indices(pairs.right), from_right);
  }
  EXPECT_EQ(sf::join(sf::asarray({1.0F}), sf::asarray({2.0F})).left.size(), 0);
}

}  // namespace
}  // namespace support
