#include <map>

#include "algorithms/keys.hpp"
#include "support/records.hpp"

namespace support {
namespace {

constexpr Affine start{3, 5};

Affine then(const Affine& a, const Affine& b) { return {a.scale * b.scale, (a.shift * b.scale) + b.shift}; }

std::vector<Affine> some_affines(std::int64_t size) {
  std::vector<Affine> steps = random_values<Affine>(size);
  for (Affine& step : steps) step.scale |= 1;
  return steps;
}

TEST(Unique, AllFourAgreeWithAMap) {
  for (const std::int64_t size : {std::int64_t{0}, std::int64_t{1}, large_size() / 8}) {
    const Keys keys(sf::int64, Pattern::zipf, size);
    std::map<long double, Indices> places;
    for (std::int64_t index = 0; index < size; ++index) places[keys.values[index]].push_back(index);
    Indices firsts;
    Indices counts;
    Indices inverse(size);
    for (const auto& [value, own] : places) {
      for (const std::int64_t index : own) inverse[index] = std::ssize(firsts);
      firsts.push_back(own.front());
      counts.push_back(std::ssize(own));
    }
    const sf::Unique all = sf::unique_all(keys.array);
    EXPECT_TRUE(keys.match(all.values, firsts));
    EXPECT_TRUE(indices(all.indices) == firsts && indices(all.counts) == counts &&
                indices(all.inverse_indices) == inverse);
    EXPECT_TRUE(keys.match(sf::unique_values(keys.array), firsts));
    EXPECT_TRUE(indices(sf::unique_counts(keys.array).counts) == counts);
    EXPECT_TRUE(indices(sf::unique_inverse(keys.array).inverse_indices) == inverse);
  }
}

TEST(Unique, EachNanIsDistinctAndZerosAreNot) {
  EXPECT_ARRAY(sf::unique_values(sf::asarray({sf::nan, 7.0, sf::nan})), {3}, {7, sf::nan, sf::nan});
  const sf::Inverted found = sf::unique_inverse(make<double>({2, 2}, {0.0, sf::nan, -0.0, sf::nan}));
  EXPECT_ARRAY(found.inverse_indices, {2, 2}, {0, 1, 0, 2});
}

TEST(Runs, AreEncodedReducedAndScanned) {
  const Array keys = sf::asarray({5.0, 5.0, sf::nan, sf::nan, 5.0});
  const Array values = sf::asarray({1, 2, 3, 4, 5});
  const sf::Counted runs = sf::run_length_encode(keys);
  EXPECT_ARRAY(runs.values, {3}, {5, sf::nan, 5});
  EXPECT_ARRAY(runs.counts, {3}, {2, 2, 1});
  EXPECT_ARRAY(sf::run_offsets(keys), {4}, {0, 2, 4, 5});
  EXPECT_ARRAY(sf::reduce_by_key(keys, values).values, {3}, {3, 7, 5});
  EXPECT_ARRAY(sf::scan_by_key(keys, values), {5}, {1, 3, 3, 7, 5});
  EXPECT_ARRAY(sf::exclusive_scan_by_key(keys, values), {5}, {0, 1, 0, 3, 0});
  EXPECT_ARRAY(sf::scan_by_key(keys, values, sf::Mean{}), {5}, {1, 1.5, 3, 3.5, 5});
  EXPECT_EQ(sf::reduce_by_key(sf::zeros({0}), sf::zeros({0})).values.size(), 0);
  EXPECT_EQ(sf::scan_by_key(sf::zeros({0}), sf::zeros({0})).size(), 0);
  EXPECT_ERROR(value, "one length", sf::reduce_by_key(keys, sf::asarray({1})));
}

TEST(Segments, KeepTheOperatorsOrder) {
  const Indices offsets = mixed_offsets(large_size() / 2);
  const std::vector<Affine> steps = some_affines(offsets.back());
  std::vector<Affine> totals;
  std::vector<Affine> inclusive;
  std::vector<Affine> exclusive;
  for (std::size_t segment = 0; segment + 1 < offsets.size(); ++segment) {
    Affine total = start;
    for (std::int64_t index = offsets[segment]; index < offsets[segment + 1]; ++index) {
      exclusive.push_back(total);
      inclusive.push_back(total = then(total, steps[index]));
    }
    totals.push_back(total);
  }
  const sf::Reducer composing = sf::reducer(start, compose);
  const Array values = sf::asarray(steps);
  const Array edges = sf::asarray(offsets);
  EXPECT_TRUE(same_bits(sf::reduce_segments(values, edges, composing).to_vector<Affine>(), totals));
  EXPECT_TRUE(same_bits(sf::scan_segments(values, edges, composing).to_vector<Affine>(), inclusive));
  EXPECT_TRUE(
      same_bits(sf::exclusive_scan_segments(values, edges, composing).to_vector<Affine>(), exclusive));
}

TEST(Segments, EmptyOnesGiveTheIdentity) {
  const Array values = sf::asarray({2.0F, 4.0F, 5.0F});
  const Array offsets = sf::asarray(Indices{0, 2, 2, 3});
  EXPECT_TRUE(same_bits(sf::reduce_segments(values, offsets).to_vector<float>(), {6, 0, 5}));
  EXPECT_ARRAY(sf::reduce_segments(values, offsets, sf::Prod{}), {3}, {8, 1, 5});
  EXPECT_ARRAY(sf::reduce_segments(values, offsets, sf::Min{}), {3}, {2, sf::inf, 5});
  EXPECT_ARRAY(sf::reduce_segments(values, offsets, sf::Count{}), {3}, {2, 0, 1});
  EXPECT_ARRAY(sf::reduce_segments(values, offsets, sf::Mean{}), {3}, {3, sf::nan, 5});
  EXPECT_ARRAY(sf::reduce_segments(sf::zeros({0}, sf::float32), sf::asarray(Indices{0, 0})), {1}, {0});
}

TEST(Segments, FloatSumsAreAccurateInSegmentsAndInBins) {
  const std::int64_t size = large_size() / 4;
  const Array tenths = sf::asarray(std::vector(size, 0.1F));
  const double exact = static_cast<double>(size) * 0.1F;
  EXPECT_ARRAY(sf::reduce_segments(tenths, sf::asarray(Indices{0, size})), {1}, {exact}, exact * 1e-6);
  const Array nowhere = sf::zeros({size}, sf::int64);
  EXPECT_ARRAY(sf::scatter_reduce(sf::zeros({1}, sf::float32), nowhere, tenths), {1}, {exact}, exact * 1e-6);
  EXPECT_ARRAY(sf::bincount(nowhere, sf::full({size}, 0.1)), {1}, {static_cast<double>(size) * 0.1},
               exact * 2e-15);
}

TEST(Groups, CombineInOrderWhereverTheirKeysAre) {
  const Keys keys(sf::int32, Pattern::normal, 5001);
  const std::vector<Affine> steps = some_affines(5001);
  std::map<int, Affine> groups;
  std::vector<Affine> scattered(2000, start);
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const auto key = static_cast<int>(keys.values[index]);
    Affine& total = groups.try_emplace(key, start).first->second;
    scattered[(key + 2000) % 2000] = total = then(total, steps[index]);
  }
  std::vector<int> distinct;
  std::vector<Affine> totals;
  for (const auto& [key, total] : groups) {
    distinct.push_back(key);
    totals.push_back(total);
  }
  const sf::Reducer composing = sf::reducer(start, compose);
  const sf::Keyed grouped = sf::group_by(keys.array, sf::asarray(steps), composing);
  EXPECT_EQ(grouped.keys.to_vector<int>(), distinct);
  EXPECT_TRUE(same_bits(grouped.values.to_vector<Affine>(), totals));
  const Array target = sf::asarray(std::vector(2000, start));
  EXPECT_TRUE(same_bits(
      sf::scatter_reduce(target, keys.array, sf::asarray(steps), composing).to_vector<Affine>(), scattered));
}

TEST(Groups, BuiltInReducers) {
  const Array keys = sf::asarray({7, -2, 7, 7, 0});
  const Array values = sf::asarray({1.0F, 2.0F, 6.0F, 2.0F, 5.0F});
  EXPECT_ARRAY(sf::group_by(keys, values).keys, {3}, {-2, 0, 7});
  EXPECT_ARRAY(sf::group_by(keys, values, sf::Mean{}).values, {3}, {2, 5, 3});
  EXPECT_ARRAY(sf::group_by(keys, values, sf::Max{}).values, {3}, {2, 5, 6});
  EXPECT_ARRAY(sf::group_by(keys, 1, sf::Count{}).values, {3}, {1, 1, 3});
}

TEST(Groups, NoValueIsTruncatedSilently) {
  const Array keys = sf::asarray({0, 0});
  const Array halves = sf::asarray({0.5, 1.5});
  EXPECT_ERROR(type, "initial value", sf::reduce_by_key(keys, halves, sf::reducer(0, plus)));
  EXPECT_ERROR(type, "initial value",
               sf::scatter_reduce(halves, keys, sf::asarray({1, 2}), sf::reducer(0, plus)));
  EXPECT_ERROR(type, "cannot hold", sf::scatter_reduce(keys, keys, halves));
  EXPECT_ERROR(type, "cannot hold", sf::scatter_reduce(keys, keys, 0.5));
}

TEST(Bins, ScatterReduce) {
  const Array target = sf::asarray({1.0, -0.0, 3.0, sf::nan});
  const Array places = sf::asarray({0, 2, -2, 3, 0});
  const Array values = sf::asarray({5.0, sf::nan, 1.0, 1.0, -7.0});
  EXPECT_TRUE(same_bits(sf::scatter_reduce(target, places, values).to_vector<double>(),
                        {-1, -0.0, sf::nan, sf::nan}));
  EXPECT_TRUE(same_bits(sf::scatter_reduce(target, places, values, sf::Min{}).to_vector<double>(),
                        {-7, -0.0, sf::nan, sf::nan}));
  EXPECT_ARRAY(sf::scatter_reduce(sf::astype(target, sf::float32), places, values, sf::Max{}), {4},
               {5, 0, sf::nan, sf::nan});
  EXPECT_ARRAY(sf::scatter_reduce(target, places, 2, sf::Prod{}), {4}, {4, 0, 12, sf::nan});
  EXPECT_ARRAY(sf::scatter_reduce(target, places, values, sf::Count{}), {4}, {3, 0, 5, sf::nan});
  EXPECT_ARRAY(sf::scatter_reduce(target, sf::zeros({0}, sf::int64), 1), {4}, {1, 0, 3, sf::nan});
  EXPECT_ERROR(index, "index 4", sf::scatter_reduce(target, sf::asarray({4}), 1));
}

TEST(Bins, Bincount) {
  EXPECT_ARRAY(sf::bincount(sf::asarray({3, 0, 3})), {4}, {1, 0, 0, 2});
  EXPECT_ARRAY(sf::bincount(sf::asarray({1, 1}), sf::asarray({0.5, 2.0}), 3), {3}, {0, 2.5, 0});
  EXPECT_ARRAY(sf::bincount(sf::zeros({0}, sf::int32), {}, 2), {2}, {0, 0});
  EXPECT_ERROR(value, "negative", sf::bincount(sf::asarray({-1})));
  EXPECT_ERROR(type, "integers", sf::bincount(sf::asarray({1.0})));
  EXPECT_ERROR(memory, "memory", sf::bincount(sf::asarray(Indices{std::int64_t{1} << 50})));
}

TEST(Bins, AHistogramIsExactAtEveryEdge) {
  for (const auto& [low, high, bins] : {std::tuple(0.0, 1.0, 10), {-0.3, 7.1, 1000}, {1e6, 1e6 + 3, 17}}) {
    const std::vector<float> edges =
        sf::histogram(sf::zeros({0}, sf::float32), bins, sf::Interval{low, high}).edges.to_vector<float>();
    std::vector<float> values{std::nanf(""), HUGE_VALF};
    for (const float edge : edges) {
      values.insert(values.end(),
                    {std::nextafter(edge, -HUGE_VALF), edge, edge, std::nextafter(edge, HUGE_VALF)});
    }
    Indices wanted(bins);
    for (const float value : values) {
      if (value >= edges.front() && value <= edges.back()) {
        ++wanted[std::upper_bound(edges.begin(), edges.end() - 1, value) - edges.begin() - 1];
      }
    }
    EXPECT_EQ(indices(sf::histogram(sf::asarray(values), bins, sf::Interval{low, high}).counts), wanted);
    EXPECT_EQ(indices(sf::histogram(sf::asarray(values), sf::asarray(edges)).counts), wanted);
  }
}

TEST(Bins, HistogramsAsInNumPy) {
  const sf::Histogram spanning = sf::histogram(sf::asarray({1, 2, 2, 5}), 2);
  EXPECT_ARRAY(spanning.edges, {3}, {1, 3, 5});
  EXPECT_ARRAY(spanning.counts, {2}, {3, 1});
  EXPECT_ARRAY(sf::histogram(sf::asarray({4, 4}), 2).edges, {3}, {3.5, 4, 4.5});
  EXPECT_ARRAY(
      sf::histogram(sf::asarray({1, 2, 9}), 2, sf::Interval{0, 4}, sf::asarray({0.5, 2.0, 7.0})).counts, {2},
      {0.5, 2});
  EXPECT_ERROR(value, "finite", sf::histogram(sf::asarray({1.0, sf::nan})));
  EXPECT_ERROR(value, "bins", sf::histogram(sf::asarray({1.0}), 0));
  EXPECT_ERROR(value, "rise", sf::histogram(sf::asarray({1.0}), sf::asarray({2.0, 1.0})));
}

}  // namespace
}  // namespace support
