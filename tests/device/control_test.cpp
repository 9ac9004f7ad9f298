// Branches, loops and tables, where neighbouring elements take different paths.
#include "support/model.hpp"
#include "support/records.hpp"

namespace support {
namespace {

template <class T>
void expect_same_map(const auto& function) {
  expect_agreement<T>([&](const auto& items) { return items.map(function).to_vector(); }, few_lengths());
}

TEST(Control, WhenGuardsAnIndex) {
  const auto table = sf::table<Padded>(random_values<Padded>(40));
  expect_same_map<std::int32_t>([&](auto index) {
    return sf::when(
        index >= 0 && index < 40, [&] { return table(index); }, [] { return Padded{1, 2, 3, true}; });
  });
}

TEST(Control, SelectEvaluatesBothSides) {
  const auto table = sf::table<int>(std::vector{5, 6});
  const auto unguarded = [&](auto index) { return sf::select(index < 2, table(index), 0); };
  EXPECT_ERROR(index, "index 2 is out of range for length 2", sf::iota(3).map(unguarded).to_vector());
}

TEST(Control, EmptyTableBehindAGuard) {
  const auto table = sf::table<int>(std::vector<int>{});
  const auto guarded = [&](auto index) {
    return sf::when(index < 0, [&] { return table(index); }, [] { return 1; });
  };
  EXPECT_EQ(sf::iota(999).map(guarded).sum(), 999);
}

TEST(Control, CollatzSteps) {
  const auto steps = [](auto start) {
    const auto step = [](auto state) {
      const auto [n, count] = state;
      return std::pair(sf::select(n % 2 == 0, n / 2, (3 * n) + 1), count + 1);
    };
    return sf::loop_while(std::pair(start, 0), [](auto state) { return state.first > 1; }, step).second;
  };
  const std::vector<int> found = sf::iota(100).map(steps).to_vector();
  EXPECT_THAT((std::array{found[1], found[6], found[27], found[97]}), ElementsAre(0, 8, 111, 118));
}

TEST(Control, NestedLoopsAndBranches) {
  const auto grid = sf::table<std::int32_t>(random_values<std::int32_t>(35), {5, 7});
  expect_same_map<std::uint8_t>([&](auto x) {
    return sf::loop(0, x % 6, sf::cast<std::int32_t>(x), [&](auto row, auto total) {
      const auto along_row = [&] {
        return sf::loop(row, x % 8, total,
                        [&](auto column, auto sum) { return (sum * 3) + grid(row, column); });
      };
      return sf::when((total & 3) != 0, along_row, [&] { return total + row; });
    });
  });
}

TEST(Control, LoopsDoNotRunForRejectedElements) {
  // For an odd number it would take 2^64 steps to find that it never ends.
  const auto count_down = [](auto start) {
    return sf::loop_while(start, [](auto n) { return n != 0; }, [](auto n) { return n - 2; }) + start;
  };
  EXPECT_EQ(sf::iota(101).filter([](auto n) { return n % 2 == 0; }).map(count_down).sum(), 2550);
}

TEST(Control, EachAxisOfATableIsChecked) {
  const auto grid = sf::table<int>(std::vector<int>(6), {2, 3});
  EXPECT_ERROR(index, "index 3 is out of range for length 3",
               sf::iota(4).map([&](auto at) { return grid(0, at); }).sum());
  EXPECT_ERROR(index, "index -1 is out of range for length 2",
               sf::iota(1).map([&](auto at) { return grid(at - 1, 0); }).sum());
}

TEST(Control, OperatorsMayUseTables) {
  // Products in the permutations of three things, which do not commute.
  const auto products =
      sf::table<std::uint8_t>(std::vector<std::uint8_t>{0, 1, 2, 3, 4, 5, 1, 2, 0, 4, 5, 3, 2, 0, 1, 5, 3, 4,
                                                        3, 5, 4, 0, 2, 1, 4, 3, 5, 1, 0, 2, 5, 4, 3, 2, 1, 0},
                              {6, 6});
  const auto member = [](auto x) { return sf::cast<std::uint8_t>(x % 6); };
  expect_agreement<std::uint32_t>(
      [&](const auto& words) { return words.map(member).scan(std::uint8_t{4}, products).to_vector(); });
  expect_agreement<std::uint32_t>(
      [&](const auto& words) { return words.map(member).reduce(std::uint8_t{4}, products); });
}

TEST(Control, MoreVaryingConstantsThanAKernelHasArguments) {
  for (const float step : {1.0F, 2.0F}) {
    const auto add_many = [&](auto x) {
      auto total = sf::cast<float>(x);
      for (int term = 0; term < 600; ++term) total += step * static_cast<float>(term);
      return total;
    };
    EXPECT_EQ(sf::iota(300).map(add_many).max(), 299 + (step * 179'700));
  }
}

}  // namespace
}  // namespace support
