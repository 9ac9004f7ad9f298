// Every path of the GPU's sorting and scattering kernels, with few compiles.
#include "algorithms/keys.hpp"

namespace support {
namespace {

/// Several tiles and chunks. The simulators take long over each element.
std::int64_t long_length() { return std::min<std::int64_t>(large_size() / (is_host() ? 1 : 5), 300001); }

TEST(Skeletons, SortsOneLongSegment) {
  for (const Pattern pattern : {Pattern::extremes, Pattern::zipf, Pattern::equal}) {
    const Keys keys(sf::float32, pattern, long_length());
    const Indices order = keys.order();
    EXPECT_TRUE(keys.match(sf::sort(keys.array), order));
    EXPECT_TRUE(indices(sf::argsort(keys.array)) == order) << keys.name;
  }
}

TEST(Skeletons, CarriesPayloads) {
  const Keys keys(sf::int32, Pattern::normal, long_length());
  const Indices order = keys.order(sf::descending);
  for (const sf::Type type : {sf::uint8, sf::uint64}) {
    const Keys values(type, Pattern::uniform, long_length(), 2);
    const sf::Keyed sorted = sf::sort_by_key(keys.array, values.array, sf::descending);
    EXPECT_TRUE(keys.match(sorted.keys, order));
    EXPECT_TRUE(values.match(sorted.values, order));
  }
}

TEST(Skeletons, SortsRows) {
  for (const std::int64_t length : {1, 3, 17, 100, 256, 700, 2049}) {
    const std::int64_t rows = std::max<std::int64_t>(long_length() / 3 / length, 2);
    if (rows * length > large_size()) continue;
    const Keys keys(sf::float32, Pattern::extremes, rows * length);
    Indices order = keys.order(sf::ascending, offsets_of(Indices(rows, length)));
    const Array matrix = keys.array.reshape({rows, length});
    EXPECT_TRUE(keys.match(sf::sort(matrix), order)) << length;
    for (std::int64_t& position : order) position %= length;
    EXPECT_TRUE(indices(sf::argsort(matrix)) == order) << length;
  }
}

TEST(Skeletons, SortsSegmentsThatAreEmptyTinyOrHuge) {
  const Indices offsets = mixed_offsets(long_length());
  const Keys keys(sf::int16, Pattern::extremes, offsets.back());
  const Indices order = keys.order(sf::descending, offsets);
  EXPECT_TRUE(indices(sf::argsort_segments(keys.array, sf::asarray(offsets), sf::descending)) == order);
  const Keys floats(sf::float64, Pattern::extremes, offsets.back());
  EXPECT_TRUE(floats.match(sf::sort_segments(floats.array, sf::asarray(offsets)),
                           floats.order(sf::ascending, offsets)));
}

TEST(Skeletons, ScattersIntoFewBinsAndMany) {
  const std::vector<std::int64_t> values = random_values<std::int64_t>(long_length());
  const std::vector<std::int32_t> narrow(values.begin(), values.end());
  for (const std::int64_t bins : {1, 100, 5000, 9000}) {
    Indices places(values.size());
    Indices counts(bins);
    std::vector<std::uint64_t> sums(bins, 1);
    std::vector<std::int32_t> least(bins, 5);
    for (std::size_t index = 0; index < places.size(); ++index) {
      const std::int64_t bin = places[index] = index * index % bins;
      ++counts[bin];
      sums[bin] += values[index];
      least[bin] = std::min(least[bin], narrow[index]);
    }
    const Array where = sf::asarray(places);
    EXPECT_EQ(indices(sf::bincount(where, {}, bins)), counts);
    EXPECT_EQ(indices(sf::scatter_reduce(sf::asarray(Indices(bins, 1)), where, sf::asarray(values))),
              Indices(sums.begin(), sums.end()));
    EXPECT_EQ(sf::scatter_reduce(sf::asarray(std::vector(bins, 5)), where, sf::asarray(narrow), sf::Min{})
                  .to_vector<int>(),
              least);
  }
}

}  // namespace
}  // namespace support
