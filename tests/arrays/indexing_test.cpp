#include <complex>

#include "support/arrays.hpp"
#include "support/records.hpp"

namespace support {
namespace {

Array numbered(const sf::Shape& shape) { return sf::arange(sf::zeros(shape).size()).reshape(shape); }

TEST(Indexing, SlicesClampAsInPython) {
  const Array x = numbered({6});
  EXPECT_ARRAY(x[slice(-100, 2)], {2}, {0, 1});
  EXPECT_ARRAY(x[slice(100, 2, -2)], {2}, {5, 3});
  EXPECT_ARRAY(x[slice(4, 2)], {0}, {});
  EXPECT_ARRAY(x[slice(_, _, INT64_MIN)], {1}, {5});
  EXPECT_ARRAY(numbered({2, 3, 2})(sf::ellipsis, newaxis, -1), {2, 3, 1}, {1, 3, 5, 7, 9, 11});
  EXPECT_ARRAY(sf::sum(make({2, 2}, {3, 1, 9, 7})(slice(_, _, -1)), 1), {2}, {16, 4});
}

TEST(Indexing, ArraysOfIndicesGoWhereNumpyPutsThem) {
  const Array x = numbered({2, 3, 4});
  const Array pair = sf::asarray({1, -2});
  EXPECT_ARRAY(x(_, pair, pair), {2, 2}, {5, 6, 17, 18});
  EXPECT_ARRAY(x(pair, _, 3), {2, 3}, {15, 19, 23, 3, 7, 11});
  EXPECT_ARRAY(x(0, pair(_, newaxis), sf::asarray({0, 3})), {2, 2}, {4, 7, 4, 7});
  EXPECT_ARRAY(x(_, sf::asarray({true, false, true}), 1), {2, 2}, {1, 9, 13, 21});
  EXPECT_ARRAY(x[x(_, _, 0) > 12], {2, 4}, {16, 17, 18, 19, 20, 21, 22, 23});
  EXPECT_ARRAY(x[sf::asarray(false)], {0, 2, 3, 4}, {});
  EXPECT_ARRAY(sf::take_along_axis(x[0], make({3, 1}, {3, 0, -2})), {3, 1}, {3, 4, 10});
  const std::vector<Array> found = sf::nonzero(make({2, 2}, {0, 5, 7, 0}));
  EXPECT_ARRAY(sf::stack(found), {2, 2}, {0, 1, 1, 0});
}

TEST(Indexing, BadIndicesGiveTheIndexAndTheLength) {
  const Array x = sf::asarray({1, 2, 3});
  EXPECT_ERROR(index, "index 3 is out of range for length 3", x[3]);
  EXPECT_ERROR(index, "index -4 is out of range for length 3", x[sf::asarray({0, -4})]);
  EXPECT_ERROR(index, "out of range for length 3", x[sf::asarray({UINT64_MAX})]);
  EXPECT_ERROR(index, "2 indices are too many", x(0, 0));
  EXPECT_ERROR(index, "does not match", x[sf::asarray({true, false})]);
  EXPECT_ERROR(index, "out of range", x[sf::asarray({0, 9})] = 5);
  EXPECT_ARRAY(x, {3}, {1, 2, 3});
  const Array indices = sf::asarray({1, 1'000'000'000, 0});
  EXPECT_ARRAY(sf::asarray({8, 9})[indices[indices < 2]], {2}, {9, 8});
}

TEST(Writes, Overlap) {
  const Array v = sf::asarray({4, 5, 6, 7});
  v[slice(1, _)] = v[slice(_, -1)];
  EXPECT_ARRAY(v, {4}, {4, 4, 5, 6});
  Array m = make({2, 2}, {1, 5, 2, 7});
  m += m.transpose();
  EXPECT_ARRAY(m, {2, 2}, {2, 7, 7, 14});
}

TEST(Writes, LateWritesAreNotSeen) {
  const Array a = sf::asarray({3, 4});
  const Array doubled = 2 * a;
  const Array copied = sf::copy(a);
  const Array selected = a[a > 0];
  const auto stream = sf::stream<int>(a);
  const auto table = sf::table<int>(a);
  const Array view = a[slice(_, 1)];
  a[0] = 50;
  EXPECT_ARRAY(doubled, {2}, {6, 8});
  EXPECT_ARRAY(copied + selected, {2}, {6, 8});
  EXPECT_EQ(stream.sum() + sf::iota(2).map(table).sum(), 14);
  EXPECT_ARRAY(view, {1}, {50});
}

TEST(Writes, OfDuplicateIndicesTheLastWins) {
  const std::int64_t count = large_size() / 7 * 7;
  const Array x = sf::zeros({9}, sf::int64);
  x[sf::arange(count) % 7] = sf::arange(count);
  EXPECT_ARRAY(x - count, {9}, {-7, -6, -5, -4, -3, -2, -1, -1.0 * count, -1.0 * count});
}

TEST(Writes, TheLastOfAMatrixOfIndicesWins) {
  for (const std::int64_t rows : {8, 60, 500}) {
    const Array x = sf::zeros({rows + 2}, sf::int64);
    x[sf::arange(rows)(_, newaxis) + sf::arange(3)] = sf::arange(3);
    EXPECT_ARRAY(x[slice(_, rows)], {rows}, std::vector<double>(rows));
  }
}

TEST(Writes, ToANumber) {
  Array total = 1;
  sf::eval(total);
  EXPECT_EQ((sf::ones({1}, sf::int8) + total).dtype(), sf::int8);
  total += sf::sum(sf::arange(600));
  EXPECT_EQ(total.item<int>(), 179'701);
  EXPECT_EQ((sf::ones({1}, sf::int8) + total).dtype(), sf::int64);
  EXPECT_EQ(sf::imag(std::complex(1.0, 2.0)).item<double>(), 2);
}

TEST(Writes, ThroughMasks) {
  const Array x = numbered({2, 3});
  x[x % 2 == 1] = sf::asarray({10, 30, 50});
  EXPECT_ARRAY(x, {2, 3}, {0, 10, 2, 30, 4, 50});
  x[x < 3].assign(-1);
  x(sf::asarray({false, true})) += sf::asarray({1, 2, 3});
  EXPECT_ARRAY(x, {2, 3}, {-1, 10, -1, 31, 6, 53});
  auto named = x[x > 40];
  named += 1;
  EXPECT_ARRAY(sf::max(x), {}, {53});
  EXPECT_ERROR(value, "does not broadcast", x[x > 0] = sf::asarray({1, 2}));
}

TEST(Writes, ThatWouldLoseSomethingAreRefused) {
  Array x = sf::asarray({1, 2});
  EXPECT_ERROR(type, "the result is float64, which int32 cannot hold", x += 0.5);
  EXPECT_ERROR(value, "does not broadcast to (2,)", x += sf::ones({1, 2}, sf::int32));
  EXPECT_ERROR(value, "does not fit int32", x[0] = 5'000'000'000);
  EXPECT_ERROR(value, "cannot be written", sf::broadcast_to(x, {2, 2}).assign(0));
  EXPECT_ERROR(value, "cannot be written", sf::broadcast_to(x, {2, 2})[sf::asarray({0})] = 0);
  EXPECT_ERROR(value, "cannot be written", sf::imag(x) = 1);
  EXPECT_ARRAY(x, {2}, {1, 2});
}

TEST(Writes, FieldsAndPartsAreViews) {
  auto records = random_values<Nested>(300);
  const Array array = sf::asarray(records);
  array.field("inner.narrow")[slice(_, _, 2)] = 7;
  array.field("trades[1]").field("shares") = array.field("kind");
  for (std::size_t at = 0; at < records.size(); ++at) {
    if (at % 2 == 0) records[at].inner.narrow = 7;
    records[at].trades[1].shares = records[at].kind;
  }
  EXPECT_TRUE(same_bits(array.to_vector<Nested>(), records));
  EXPECT_TRUE(same_bits(array.field("inner")[-1].item<Padded>(), records.back().inner));
  EXPECT_ERROR(index, "there is no field 'inn'", array.field("inn"));

  const Array z = sf::zeros({2}, sf::complex64);
  sf::imag(z) = sf::asarray({1.0F, 2.0F});
  EXPECT_EQ(z[1].item<std::complex<float>>(), std::complex<float>(0, 2));
}

TEST(Shapes, Limits) {
  EXPECT_ERROR(value, "2^62 elements or more", sf::zeros({1LL << 32, 1LL << 32}));
  EXPECT_ERROR(value, "32 dimensions at most", sf::zeros(sf::Shape(33, 1)));
  EXPECT_ERROR(value, "add: the shapes (2,) and (3,) do not broadcast", sf::zeros({2}) + sf::zeros({3}));
  sf::Shape deep(32, 1);
  deep[3] = deep[20] = 2;
  EXPECT_ARRAY(sf::squeeze(numbered(deep).transpose()), {2, 2}, {0, 2, 1, 3});
}

TEST(Shapes, BroadcastPast32Bits) {
  if (is_simulated()) GTEST_SKIP() << "too large for a simulator";
  EXPECT_EQ(sf::sum(sf::broadcast_to(sf::asarray(1), {5, 1 << 30})).item<std::int64_t>(), 5368709120);
}

TEST(Shapes, Creation) {
  EXPECT_ARRAY(sf::arange(7, 0, -3), {3}, {7, 4, 1});
  EXPECT_ARRAY(sf::arange(0, 1, 0.25, sf::float32), {4}, {0, 0.25, 0.5, 0.75});
  EXPECT_ARRAY(sf::linspace(1, 2, 3), {3}, {1, 1.5, 2});
  EXPECT_ARRAY(sf::linspace(0, 1, 2, {}, false), {2}, {0, 0.5});
  EXPECT_ARRAY(sf::eye(2, 3, 1, sf::int8), {2, 3}, {0, 1, 0, 0, 0, 1});
  EXPECT_ARRAY(sf::tril(numbered({2, 3}) + 1), {2, 3}, {1, 0, 0, 4, 5, 0});
  EXPECT_ARRAY(sf::triu(numbered({2, 3}) + 1, 1), {2, 3}, {0, 2, 3, 0, 0, 6});
  EXPECT_ARRAY(sf::stack(sf::meshgrid({sf::arange(3), sf::arange(2)})), {2, 2, 3},
               {0, 1, 2, 0, 1, 2, 0, 0, 0, 1, 1, 1});
  EXPECT_ARRAY(sf::full_like(numbered({2}), 2.9), {2}, {2, 2});
}

TEST(Shapes, Manipulation) {
  const Array x = numbered({2, 3});
  EXPECT_ARRAY(sf::concat({x, x(_, slice(0, 1))}, -1), {2, 4}, {0, 1, 2, 0, 3, 4, 5, 3});
  EXPECT_ARRAY(sf::flip(x, 1), {2, 3}, {2, 1, 0, 5, 4, 3});
  EXPECT_ARRAY(sf::roll(x, 1), {2, 3}, {5, 0, 1, 2, 3, 4});
  EXPECT_ARRAY(sf::roll(x, {1, -4}, {0, 1}), {2, 3}, {4, 5, 3, 1, 2, 0});
  EXPECT_ARRAY(sf::tile(x[0], {2, 2}), {2, 6}, {0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2});
  EXPECT_ARRAY(sf::repeat(x[0], 2), {6}, {0, 0, 1, 1, 2, 2});
  EXPECT_ARRAY(sf::repeat(x, sf::asarray({2, 0, 1}), 1), {2, 3}, {0, 0, 2, 3, 3, 5});
  EXPECT_ARRAY(sf::unstack(x, 1)[2], {2}, {2, 5});
  EXPECT_ARRAY(x.transpose().reshape({-1}), {6}, {0, 3, 1, 4, 2, 5});
  EXPECT_EQ(sf::moveaxis(sf::expand_dims(x, {0, -1}), 1, -1).shape(), (sf::Shape{1, 3, 1, 2}));
  EXPECT_ERROR(value, "without a copy", sf::reshape(x.transpose(), {6}, false));
  EXPECT_ERROR(value, "must agree except on axis 0", sf::concat({x, x.transpose()}));
  EXPECT_ERROR(value, "cannot be negative", sf::repeat(x[0], sf::asarray({1, -1, 1})).size());
}

TEST(Shapes, Padding) {
  const Array x = sf::asarray({1, 2, 3});
  EXPECT_ARRAY(sf::pad(x, {{1, 2}}, "constant", 9), {6}, {9, 1, 2, 3, 9, 9});
  EXPECT_ARRAY(sf::pad(x, {{4, 1}}, "wrap"), {8}, {3, 1, 2, 3, 1, 2, 3, 1});
  EXPECT_ARRAY(sf::pad(x, {{3, 1}}, "reflect"), {7}, {2, 3, 2, 1, 2, 3, 2});
  EXPECT_ARRAY(sf::pad(x, {{2, 1}}, "symmetric"), {6}, {2, 1, 1, 2, 3, 3});
  EXPECT_ARRAY(sf::pad(x(newaxis), {{0, 1}, {1, 0}}, "edge"), {2, 4}, {1, 1, 2, 3, 1, 1, 2, 3});
}

TEST(Indexing, IndicesMayBeAFieldOfRecords) {
  using Pair = std::pair<std::int64_t, std::int64_t>;
  const Array places = sf::asarray({Pair(1000, 2), Pair(-1000, 0)}).field("f1");
  const Array x = sf::asarray({5, 6, 7});
  EXPECT_ARRAY(x[places], {2}, {7, 5});
  x[places] = sf::asarray({1, 2});
  EXPECT_ARRAY(x, {3}, {2, 6, 1});
}

}  // namespace
}  // namespace support
