// Work that is split or in chunks, against the same on the CPU alone. STREAMFUSE_DEVICE is a team, or a
// device with a twentieth of the memory that large_size() 32-bit elements take.
#include "support/arrays.hpp"
#include "support/records.hpp"

namespace support {
namespace {

/// `compute()` gives the same bits as on the CPU, and some of it went to a GPU.
void expect_as_whole(const auto& compute) {
  const auto whole = [&] {
    const sf::DeviceScope scope(sf::Device("cpu"));
    return compute();
  }();
  sf::reset_counters();
  EXPECT_TRUE(same_bits(compute(), whole));
  EXPECT_GT(sf::counters().bytes_downloaded, 0);
}

const std::vector<std::uint32_t>& words() {
  static const auto values = random_values<std::uint32_t>(large_size());
  return values;
}

TEST(Parts, MapsSeeTheirIndexAndTheirTables) {
  const auto records = random_values<Padded>(large_size());
  expect_as_whole([&] {
    const auto table = sf::table<std::int32_t>(std::vector{3, 5, 7});
    return sf::stream(words(), records)
        .map([&](auto word, auto record) {
          record.wide = record.wide + table(word % 3);
          return record;
        })
        .to_vector();
  });
  expect_as_whole(
      [] { return sf::iota(large_size()).map([](auto index) { return index * index; }).to_vector(); });
}

TEST(Parts, FiltersKeepTheirOrder) {
  for (const std::uint32_t most : {0U, 70U, UINT32_MAX}) {
    expect_as_whole([&] { return sf::stream(words()).filter([&](auto x) { return x < most; }).to_vector(); });
  }
}

TEST(Parts, AnOperatorThatDoesNotCommuteGoesLeftToRight) {
  const auto maps = [] { return sf::stream(words()).map(to_affine); };
  expect_as_whole([&] { return maps().reduce(Affine{3, 4}, compose); });
  expect_as_whole([&] { return maps().scan(Affine{3, 4}, compose).to_vector(); });
  expect_as_whole([&] {
    return maps()
        .filter([](auto map) { return map.shift % 3 == 0; })
        .exclusive_scan(Affine{3, 4}, compose)
        .to_vector();
  });
}

TEST(Parts, APartMayBeEmpty) {
  const std::vector values{1, 2, 3, 4, 5, 6, 7};
  EXPECT_THAT(sf::stream(values).scan(0, plus).to_vector(), ElementsAre(1, 3, 6, 10, 15, 21, 28));
  EXPECT_THAT(sf::stream(std::span(values).first(1)).scan(5, plus).to_vector(), ElementsAre(6));
  EXPECT_THAT(sf::stream(std::span(values).first(0)).scan(5, plus).to_vector(), IsEmpty());
  EXPECT_EQ(sf::stream(std::span(values).first(2)).max(), 2);
}

TEST(Parts, OneItemMayExpandPastAnyPart) {
  std::vector<std::int32_t> counts(large_size() / 4);
  for (std::size_t index = 0; index < counts.size(); ++index) {
    counts[index] = static_cast<int>(words()[index] % 4);
  }
  counts[counts.size() / 3] = static_cast<int>(large_size());
  const auto ranks = [&] {
    return sf::stream(counts, std::span(words()).first(counts.size()))
        .expand([](auto count, auto) { return count; },
                [](auto, auto word, auto rank) { return word + rank; });
  };
  expect_as_whole([&] { return ranks().to_vector(); });
  expect_as_whole(
      [&] { return ranks().filter([](auto x) { return x % 2 == 0; }).scan(0, plus).to_vector(); });
}

TEST(Parts, FloatTotalsStayWithinTheBoundAndRepeat) {
  const std::vector values(large_size(), 0.3F);
  const double exact = 0.3F * static_cast<double>(large_size());
  const double bound = exact * 0x1p-24 * std::log2(large_size());
  const float sum = sf::stream(values).sum();
  const std::vector totals = sf::stream(values).scan(0.0F, plus).to_vector();
  EXPECT_NEAR(sum, exact, bound);
  EXPECT_NEAR(totals.back(), exact, bound);
  EXPECT_EQ(sf::stream(values).sum(), sum);
  EXPECT_TRUE(same_bits(sf::stream(values).scan(0.0F, plus).to_vector(), totals));
}

TEST(Parts, ArraysAndAlgorithmsFollow) {
  const auto x = [] { return sf::asarray(words()); };
  expect_as_whole([&] { return ((x() * 3) + x()).to_vector<std::uint32_t>(); });
  expect_as_whole([&] { return sf::sum(x() % 7).item<std::int64_t>(); });
  expect_as_whole([&] {
    const Array all = x();
    return Array(all[all > 9]).to_vector<std::uint32_t>();
  });
  expect_as_whole([&] { return sf::cumulative_sum(x()).to_vector<std::uint64_t>(); });
  expect_as_whole([&] { return sf::sort(x()).to_vector<std::uint32_t>(); });
  expect_as_whole([&] { return sf::argsort(x()).to_vector<std::int64_t>(); });
  expect_as_whole([&] { return sf::bincount(x() % 16).to_vector<std::int64_t>(); });
}

TEST(Parts, ItMayWriteOverItsInput) {
  expect_as_whole([] {
    std::vector values = words();
    values.resize(
        sf::stream(values).filter([](auto x) { return x % 2 == 0; }).scan(0U, plus).write_to(values));
    return values;
  });
}

TEST(Parts, AFaultInOnePartStopsThemAll) {
  const auto table = sf::table<std::int32_t>(std::vector{3, 5});
  for (const std::int64_t bad : {std::int64_t{0}, large_size() / 2, large_size() - 1}) {
    const auto looked_up =
        sf::iota(large_size()).map([&](auto index) { return table(sf::select(index == bad, 2, 1)); });
    EXPECT_ERROR(index, "index 2 is out of range",
                 looked_up.filter([](auto x) { return x > 0; }).scan(0, plus).to_vector());
  }
  EXPECT_EQ(sf::iota(4).sum(), 6);
}

TEST(Parts, AnInterruptStopsThemAll) {
  const sf::InterruptScope scope([] { return true; });
  EXPECT_ERROR(interrupted, "interrupted", sf::stream(words()).scan(0U, plus).to_array());
}

TEST(Parts, ExplainSaysSo) {
  EXPECT_THAT(sf::explain(sf::stream(words()).map(identity)),
              HasSubstr(device().name.find('+') == std::string::npos ? "in chunks" : "split, with "));
}

}  // namespace
}  // namespace support
