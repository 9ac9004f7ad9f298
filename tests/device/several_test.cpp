// Several devices of one back end, each used by several threads at once.
#include <future>

#include "support/support.hpp"

namespace support {
namespace {

/// Scans, sorts and multiplies, which takes our kernels and both of the vendor's libraries.
void work_on(sf::Device place, int number) {
  const sf::DeviceScope scope(place);
  std::vector values = random_values<std::uint32_t>(20'001, number);
  const sf::Array array = sf::asarray(values);
  const std::vector totals = sf::stream<std::uint32_t>(array).scan(0U, plus).to_vector();
  EXPECT_EQ(totals.back(), std::accumulate(values.begin(), values.end(), 0U));

  std::ranges::sort(values);
  EXPECT_TRUE(same_bits(sf::take(array, sf::argsort(array)).to_vector<std::uint32_t>(), values));

  if (!is_simulated()) return;  // CLBlast would compile for a minute.
  const sf::Array matrix = sf::asarray(std::vector(64 * 64, static_cast<float>(number))).reshape({64, 64});
  EXPECT_EQ(sf::matmul(matrix, matrix).to_vector<float>(), std::vector(64 * 64, 64.0F * number * number));
}

class Several : public testing::Test {
 protected:
  void SetUp() override {
    const std::string back_end = device().name.substr(0, device().name.find(':'));
    for (const sf::DeviceInfo& each : sf::devices()) {
      if (each.name.starts_with(back_end)) places.emplace_back(each.name);
    }
    if (places.size() < 2) GTEST_SKIP() << "there is one " << back_end << " device";
  }

  std::vector<sf::Device> places;
};

TEST_F(Several, ThreadsUseThemAtOnce) {
  std::vector<std::future<void>> threads(2 * places.size());
  for (std::size_t number = 0; number < threads.size(); ++number) {
    threads[number] = std::async(std::launch::async, work_on, places[number / 2], number);
  }
  for (auto& thread : threads) thread.get();
}

TEST_F(Several, AnArrayVisitsEach) {
  sf::Array array = sf::asarray(std::vector(1000, 0));
  for (const sf::Device place : places) {
    array = array.to(place) + 1;
    EXPECT_EQ(array.device(), place);
  }
  EXPECT_EQ(array.to_vector<int>(), std::vector(1000, static_cast<int>(places.size())));
}

}  // namespace
}  // namespace support
