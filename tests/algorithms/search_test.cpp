#include "algorithms/keys.hpp"
#include "support/records.hpp"

namespace support {
namespace {

void check_search(sf::Type type, Pattern pattern, std::int64_t size, std::int64_t count) {
  const Keys keys(type, pattern, size);
  const Keys queries(type, pattern, count, 2);
  std::vector<long double> table = keys.values;
  const auto is_before = [](long double a, long double b) { return Keys::is_before(a, b); };
  std::ranges::sort(table, is_before);
  Indices first;
  Indices end;
  for (const long double query : queries.values) {
    const auto equal = std::ranges::equal_range(table, query, is_before);
    first.push_back(equal.begin() - table.begin());
    end.push_back(equal.end() - table.begin());
  }
  const sf::Ranges found =
      sf::equal_range(sf::sort(keys.array.to(sf::Device("cpu"))).to(sf::default_device()), queries.array);
  ASSERT_TRUE(indices(found.first) == first) << keys.name;
  ASSERT_TRUE(indices(found.end) == end) << keys.name;
}

TEST(Search, BothSidesAsInTheStandardLibrary) {
  for (const sf::Type type : all_key_types) {
    if (!is_host() && type != sf::float32 && type != sf::uint64 && type != sf::int8) continue;
    for (const std::int64_t size : {0, 1, 15, 16, 17, 255, 256, 4096, 4113}) {
      check_search(type, Pattern::extremes, size, 3);
      check_search(type, Pattern::extremes, size, 301);
    }
  }
  for (const Pattern pattern : {Pattern::normal, Pattern::few}) {
    check_search(sf::float32, pattern, large_size(), 5001);
    check_search(sf::float32, pattern, large_size(), 100);
  }
}

TEST(Search, TypesPromoteAndShapesAreKept) {
  const Array table = sf::asarray({1, 2, 3});
  EXPECT_ARRAY(sf::searchsorted(table, 2.5), {}, {2});
  EXPECT_ARRAY(sf::searchsorted(table, make({2, 1}, {2, 9}), sf::Side::right), {2, 1}, {2, 3});
  EXPECT_ERROR(value, "one dimension", sf::searchsorted(sf::zeros({2, 2}), 1));
  EXPECT_ERROR(type, "compared", sf::searchsorted(table, sf::asarray({Trade{}})));
  EXPECT_ARRAY(sf::searchsorted_with(
                   sf::stream(std::vector{9, 5, 5, 1}), sf::stream(std::vector{5, 0}),
                   [](auto a, auto b) { return a > b; }, sf::Side::right),
               {2}, {3, 4});
}

TEST(Search, MixedTypesAreComparedExactly) {
  const Array large = sf::asarray({(std::uint64_t{1} << 60) + 1});
  EXPECT_ARRAY(sf::isin(large, sf::asarray({std::int64_t{1} << 60})), {1}, {0});
  EXPECT_ARRAY(sf::isin(large, sf::asarray(Indices{-1, (std::int64_t{1} << 60) + 1})), {1}, {1});
  EXPECT_ERROR(type, "holds both", sf::join(sf::asarray({UINT64_MAX}), sf::asarray({-1})));
  EXPECT_ARRAY(sf::searchsorted(sf::asarray<std::uint8_t>({1, 2}), 300), {}, {2});
  EXPECT_ARRAY(sf::searchsorted(sf::asarray({0.1F}), 0.1, sf::Side::right), {}, {0});
}

TEST(Search, HostMemoryGoesToWhereTheOtherOperandIs) {
  const Array keys = sf::asarray({1, 1, 2}, sf::Device());
  const Array offsets = sf::asarray({0, 3}, sf::Device());
  const Array named = sf::asarray({1.0F, 2.0F, 3.0F}, sf::Device("cpu"));
  for (const Array& result :
       {sf::searchsorted(keys, named), sf::merge(keys, named), sf::isin(named, keys), sf::isin(named, 1),
        sf::set_union(named, sf::flip(keys)), sf::setxor1d(keys, named), sf::intersect1d(keys, named),
        sf::join(named, keys).right, sf::sort_segments(named, offsets), sf::reduce_segments(named, offsets),
        sf::scan_by_key(keys, named), sf::reduce_by_key(keys, named).values, sf::group_by(keys, named).keys,
        sf::partition(named, true).elements, sf::sort_by_key(keys, named.reshape({3, 1})).values,
        sf::scatter_reduce(named, keys, 1), sf::histogram(keys, 2, {}, named).counts,
        sf::bincount(keys, named)}) {
    EXPECT_EQ(result.device().name(), "cpu");
  }
}

TEST(Search, IsIn) {
  EXPECT_ARRAY(
      sf::isin(make<double>({2, 3}, {1, sf::nan, -0.0, 9, 5, -3}), sf::asarray({5.0, sf::nan, 0.0, 1.0})),
      {2, 3}, {1, 0, 1, 0, 1, 0});
  EXPECT_ARRAY(sf::isin(sf::asarray({1.0}), sf::zeros({0})), {1}, {0});
}

TEST(Search, FindsTheFirstAndStopsEarly) {
  // Reaching the end would take hours.
  EXPECT_EQ(sf::find_if(sf::iota(std::int64_t{1} << 46), [](auto i) { return i * i > 1000; }), 32);
  const auto odd = sf::iota(large_size()).filter([](auto i) { return i % 2 == 1; });
  const std::int64_t last = large_size() - 2;
  EXPECT_EQ(sf::find_if(odd, [&](auto i) { return i >= last; }), last / 2);
  EXPECT_EQ(sf::find_if(sf::iota(0), [](auto i) { return i >= 0; }), std::nullopt);
  EXPECT_EQ(sf::find(sf::asarray({0, 0, 7, 1})), 2);
  EXPECT_EQ(sf::find(sf::asarray({0, 0})), std::nullopt);
}

TEST(Search, Mismatch) {
  const Array x = sf::asarray({1, 2, 3});
  EXPECT_EQ(sf::mismatch(x, sf::asarray({1, 5, 3})), 1);
  EXPECT_EQ(sf::mismatch(x, sf::asarray({1, 2})), 2);
  EXPECT_EQ(sf::mismatch(x, x), std::nullopt);
}

}  // namespace
}  // namespace support
