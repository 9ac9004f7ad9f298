// Each kind of element as an input, an output and an accumulator.
#include "support/model.hpp"
#include "support/records.hpp"
#include "support/system.hpp"

namespace support {
namespace {

struct [[gnu::packed]] Packed {
  std::uint8_t tag;
  std::uint8_t bytes[2];  // NOLINT(modernize-avoid-c-arrays): users' records have them
};
STREAMFUSE_RECORD(Packed, tag, bytes);

/// Every sink moves whole elements: an expansion gathers them, a filter compacts them, and
/// "the later one" is an operator for any type.
template <class T>
void expect_intact() {
  using Keyed = std::pair<std::uint16_t, T>;
  const auto count = [](auto key, auto) { return key % 3; };
  const auto keep_later = [](auto, auto later) { return later; };
  expect_agreement<T>([](const auto& items) { return items.map(identity).to_vector(); }, few_lengths());
  expect_agreement<Keyed>(
      [&](const auto& items) {
        return items.expand(count, [](auto, auto item, auto) { return item; })
            .exclusive_scan(T{}, keep_later)
            .to_vector();
      },
      few_lengths());
}

TEST(Elements, NarrowIntegers) { expect_intact<std::int8_t>(); }
TEST(Elements, OddSizedRecords) { expect_intact<Packed>(); }
TEST(Elements, NestedAndPaddedRecords) { expect_intact<Nested>(); }
TEST(Elements, WideArrays) { expect_intact<std::array<float, 35>>(); }

TEST(Elements, TuplesOfEveryNumber) {
  SKIP_WITHOUT("fp64");
  expect_intact<std::tuple<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                           std::uint16_t, std::uint32_t, std::uint64_t, float, double>>();
}

TEST(Elements, Bools) {
  const sf::Array flags = sf::iota(1000).map([](auto index) { return index % 4 == 1; }).to_array();
  const std::vector<bool> values = flags.to_vector<bool>();
  EXPECT_THAT(std::vector(values.begin(), values.begin() + 3), ElementsAre(false, true, false));
  EXPECT_EQ(sf::stream<bool>(flags).summarize(sf::Sum{}, sf::Min{}, sf::Max{}), std::tuple(250, false, true));
  EXPECT_EQ(sf::stream<bool>(flags).filter(identity).to_vector(), std::vector(250, true));
}

TEST(Elements, RecordsAreBuiltAndUpdated) {
  const auto rebuild = [](auto nested) {
    nested.inner.wide += nested.kind;
    nested.trades[1] = sf::Traced<Trade>{nested.trades[0].price * 2, nested.inner.tag};
    return sf::select(nested.inner.flag, nested, sf::plain(Nested{}));
  };
  const auto merge = [](auto a, auto b) {
    return sf::Traced<Padded>{a.tag ^ b.tag, a.wide + b.wide, sf::max(a.narrow, b.narrow), a.flag || b.flag};
  };
  expect_agreement<Nested>([&](const auto& items) { return items.map(rebuild).to_vector(); }, few_lengths());
  expect_agreement<Padded>([&](const auto& items) { return items.reduce(Padded{}, merge); }, few_lengths());
}

TEST(Elements, MatrixProductsKeepTheirOrder) {
  using Matrix = std::array<std::uint32_t, 16>;
  const auto product = [](const sf::Traced<Matrix>& a, const sf::Traced<Matrix>& b) {
    sf::Traced<Matrix> result{};
    for (int cell = 0; cell < 16; ++cell) {
      for (int term = 0; term < 4; ++term) {
        result[cell] += a[(cell / 4 * 4) + term] * b[(term * 4) + (cell % 4)];
      }
    }
    return result;
  };
  // Odd only on the diagonal, so that products stay invertible and never decay to zero.
  const auto invertible = [](sf::Traced<Matrix> matrix) {
    for (int cell = 0; cell < 16; ++cell) matrix[cell] = (matrix[cell] * 2) + (cell % 5 == 0 ? 1 : 0);
    return matrix;
  };
  const Matrix start{1, 2, 0, 0, 0, 1, 0, 4, 6, 0, 1, 0, 0, 0, 0, 1};
  const std::vector<std::int64_t> sizes{1, 33, 257, std::min<std::int64_t>(large_size(), 40'001)};
  expect_agreement<Matrix>([&](const auto& items) { return items.map(invertible).reduce(start, product); },
                           sizes);
  expect_agreement<Matrix>(
      [&](const auto& items) { return items.map(invertible).scan(start, product).to_vector(); }, sizes);
}

struct Diamond {
  float carat;
  std::int32_t price;
};
STREAMFUSE_RECORD(Diamond, carat, price);

TEST(Elements, DiamondsOverOneCarat) {
  const std::string path = public_data("arrays/diamonds.npy");
  SKIP_WITHOUT_FILE(path);
  const auto prices = sf::stream<Diamond>(sf::load(path))
                          .filter([](auto diamond) { return diamond.carat > 1; })
                          .map([](auto diamond) { return diamond.price; });
  EXPECT_EQ(prices.summarize(sf::Count{}, sf::Sum{}), std::tuple(17'502, 147'022'308));
}

}  // namespace
}  // namespace support
