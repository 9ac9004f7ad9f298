// Each source with each sink, at lengths around every width.
#include "support/model.hpp"
#include "support/records.hpp"

namespace support {
namespace {

using Word = std::uint32_t;

constexpr auto scramble = [](auto x) { return (x * 2654435761U) ^ (x >> 7); };
constexpr auto one_in_three = [](auto x) { return x % 3 == 1; };
constexpr auto up_to_four = [](auto x) { return x % 5; };
constexpr auto with_rank = [](auto x, auto rank) { return x + (sf::cast<Word>(rank) * 77); };

TEST(Skeletons, Map) {
  expect_agreement<Word>([](const auto& words) { return words.map(scramble).to_vector(); });
}

TEST(Skeletons, MapOfBytesToWords) {
  expect_agreement<std::int8_t>([](const auto& bytes) {
    return bytes.map([](auto x) { return sf::cast<std::int64_t>(x) * 3; }).to_vector();
  });
}

TEST(Skeletons, Reduce) {
  expect_agreement<Word>([](const auto& words) { return words.map(scramble).reduce(Word{7}, plus); });
}

TEST(Skeletons, ReduceInOrder) {
  expect_agreement<Word>(
      [](const auto& words) { return words.map(to_affine).reduce(Affine{3, 5}, compose); });
}

TEST(Skeletons, Filter) {
  expect_agreement<Word>(
      [](const auto& words) { return words.filter(one_in_three).map(scramble).to_vector(); });
}

TEST(Skeletons, FilterThatKeepsAllOrNone) {
  for (const Word limit : {0U, 4U}) {
    expect_agreement<Word>(
        [&](const auto& words) { return words.filter([&](auto x) { return x % 4 < limit; }).to_vector(); });
  }
}

TEST(Skeletons, FilterThenReduceInOrder) {
  expect_agreement<Word>([](const auto& words) {
    return words.filter(one_in_three).map(to_affine).reduce(Affine{3, 5}, compose);
  });
}

TEST(Skeletons, Scan) {
  expect_agreement<std::int64_t>(
      [](const auto& numbers) { return numbers.scan(std::int64_t{9}, plus).to_vector(); });
}

TEST(Skeletons, ScanOfFloats) {
  const auto larger = [](auto a, auto b) { return sf::max(a, b); };
  expect_agreement<Word>([&](const auto& words) {
    return words.map([](auto x) { return sf::cast<float>(x * 2654435761U); }).scan(1.0F, larger).to_vector();
  });
}

TEST(Skeletons, ExclusiveScanInOrder) {
  expect_agreement<Word>([](const auto& words) {
    return words.map(to_affine).exclusive_scan(Affine{3, 5}, compose).to_vector();
  });
}

TEST(Skeletons, FilterThenScanThenFilter) {
  expect_agreement<Word>([](const auto& words) {
    return words.filter(one_in_three).scan(Word{1}, plus).map(scramble).filter(one_in_three).to_vector();
  });
}

TEST(Skeletons, Expand) {
  expect_agreement<Word>([](const auto& words) { return words.expand(up_to_four, with_rank).to_vector(); });
}

TEST(Skeletons, ExpandThenReduce) {
  expect_agreement<Word>(
      [](const auto& words) { return words.expand(up_to_four, with_rank).reduce(Word{0}, plus); });
}

TEST(Skeletons, ExpandThenFilterThenScan) {
  expect_agreement<Word>([](const auto& words) {
    return words.expand(up_to_four, with_rank)
        .filter(one_in_three)
        .map(to_affine)
        .scan(Affine{1, 0}, compose)
        .to_vector();
  });
}

TEST(Skeletons, ExpandWithUnevenCounts) {
  std::vector<Word> counts(large_size() / 2);
  counts[3] = counts.back() = static_cast<Word>(large_size());
  std::fill_n(counts.begin() + std::ssize(counts) / 2, counts.size() / 4, 1);
  EXPECT_TRUE(same_bits(sf::stream(counts).expand(identity, with_rank).to_vector(),
                        Model(counts).expand(identity, with_rank).to_vector()));
}

TEST(Skeletons, FailedCheck) {
  const auto table = sf::table<Word>(std::vector<Word>{1, 2, 3});
  for (const std::int64_t size : lengths()) {
    if (size == 0) continue;
    std::vector<std::int32_t> indices(size);
    indices[size * 2 / 3] = 3;
    const auto found = sf::stream(indices).map(table);
    EXPECT_ERROR(index, "index 3 is out of range for length 3", found.sum());
    EXPECT_ERROR(index, "index 3 is out of range for length 3", found.scan(Word{0}, plus).to_vector());
  }
}

}  // namespace
}  // namespace support
