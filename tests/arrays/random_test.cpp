#include <fstream>

#include "support/arrays.hpp"
#include "support/system.hpp"

namespace support {
namespace {

using Words = std::array<std::uint32_t, 4>;

Words philox(const Words& counter, std::uint32_t key_low, std::uint32_t key_high) {
  const auto join = [](std::uint64_t low, std::uint64_t high) { return low | (high << 32); };
  const sf::Draw draw(join(key_low, key_high), join(counter[2], counter[3]));
  const std::vector indices(300, static_cast<std::int64_t>(join(counter[0], counter[1])));
  return sf::stream(indices).map([&](auto index) { return draw.bits(index); }).to_vector().back();
}

TEST(Random, PhiloxOfZeros) {
  EXPECT_EQ(philox({}, 0, 0), (Words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
}

TEST(Random, PublishedVectors) {
  const std::string path = public_data("reference/random123_kat_vectors.txt");
  SKIP_WITHOUT_FILE(path);
  std::ifstream file(path);
  int checked = 0;
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with("philox4x32 10 ")) continue;
    std::istringstream numbers(line.substr(14));
    std::array<std::uint32_t, 10> n{};
    for (std::uint32_t& number : n) numbers >> std::hex >> number;
    EXPECT_EQ(philox({n[0], n[1], n[2], n[3]}, n[4], n[5]), (Words{n[6], n[7], n[8], n[9]}));
    ++checked;
  }
  EXPECT_EQ(checked, 3);
}

TEST(Random, ArraysHaveTheBitsThatPlainGives) {
  sf::Random random(7);
  const auto uniform = random.uniform({20, 50}, sf::float32).to_vector<float>();
  const auto singles = random.normal({1000}, sf::float32).to_vector<float>();
  const auto normal = random.normal({1000}).to_vector<double>();
  const auto integers = random.integers(-3, INT64_MAX, {1000}).to_vector<std::int64_t>();
  for (std::int64_t index = 0; index < 1000; ++index) {
    ASSERT_EQ(uniform[index], sf::Draw(7, 0).uniform<float>(index).value());
    ASSERT_EQ(singles[index], sf::Draw(7, 1).normal<float>(index).value());
    ASSERT_EQ(normal[index], sf::Draw(7, 2).normal<double>(index).value());
    ASSERT_EQ(integers[index], sf::Draw(7, 3).integer(index, -3, INT64_MAX).value());
  }
}

TEST(Random, Distributions) {
  sf::Random random(1);
  const std::int64_t count = large_size();
  const double noise = 5 / std::sqrt(count);
  const std::vector<double> normal = doubles(random.normal({count}, sf::float32));
  for (const double limit : {-3.0, -1.0, 0.0, 0.5, 2.0}) {
    const auto below = std::ranges::count_if(normal, [&](double each) { return each < limit; });
    EXPECT_NEAR(1.0 * below / count, std::erfc(-limit / std::sqrt(2)) / 2, noise / 2);
  }
  const Array uniform = random.uniform({count}, sf::float32);
  EXPECT_ARRAY(sf::mean(uniform), {}, {0.5}, noise / 3);
  const Array dice = random.integers(1, 7, {count, 1}, sf::int8);
  EXPECT_ARRAY(sf::mean(dice == sf::arange(8), 0) * 6, {8}, {0, 1, 1, 1, 1, 1, 1, 0}, 3 * noise);
  EXPECT_ERROR(value, "must have elements, and fit int8", random.integers(0, 200, {1}, sf::int8));
}

TEST(Random, NormalsFollowTheirFormulaClosely) {
  const sf::Draw draw(3, 0);
  for (std::int64_t index = 0; index < 1000; ++index) {
    const auto words = sf::value_of(draw.bits(index));
    const double radius = std::sqrt(-2 * std::log(std::ldexp(words[1], -32) + std::ldexp(words[0], -64)));
    const double turn = std::ldexp(words[3], -32) + std::ldexp(words[2], -64) - 0.5;
    ASSERT_NEAR(draw.normal<double>(index).value(), radius * std::sin(sf::pi * turn), 1e-13);
  }
}

}  // namespace
}  // namespace support
