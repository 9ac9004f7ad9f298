// Sorts that are split over devices or larger than one, against the host's own.
#include "place/sort_in_parts.hpp"

#include <atomic>
#include <cstring>

#include "algorithms/keys.hpp"
#include "runtime/registry.hpp"
#include "runtime/workers.hpp"

namespace support {
namespace {

namespace runtime = sf::runtime;
using runtime::KeySort;
using sf::place::Share;
using Shares = std::vector<Share>;
using Bytes = std::vector<unsigned char>;

runtime::Device& tested() { return runtime::place_of(sf::default_device()); }
bool is_limited() { return device().memory_bytes < 1 << 20; }

/// The tested device as a GPU that claims little memory, and may have even less.
class SmallDevice final : public runtime::Device {
 public:
  explicit SmallDevice(std::size_t claimed, std::size_t largest_given = SIZE_MAX)
      : info_(tested().info()), largest_given_(largest_given) {
    info_.memory_bytes = info_.largest_buffer_bytes = claimed;
  }

  const sf::DeviceInfo& info() const override { return info_; }
  runtime::Buffer allocate(std::size_t bytes) override {
    if (bytes > largest_given_) throw sf::Error(sf::ErrorKind::memory, "the memory is taken");
    return real_.allocate(bytes);
  }
  void upload(void* to, const void* host, std::size_t bytes) override { real_.upload_aside(to, host, bytes); }
  void download(void* host, void* from, std::size_t bytes) override {
    real_.download_aside(host, from, bytes);
  }
  void copy(void* to, void* from, std::size_t bytes) override { real_.copy(to, from, bytes); }
  runtime::Outcome run(const runtime::Launch& launch) override { return real_.run(launch); }
  void wait() override { real_.wait(); }
  bool multiply(const runtime::MatrixProduct& product) override { return real_.multiply(product); }
  bool can_scatter(sf::ir::Scatter scatter, sf::Type type) const override {
    return real_.can_scatter(scatter, type);
  }
  void run_source(const std::string& source, const std::string& entry, std::int64_t groups, int group_size,
                  std::span<const sf::Bits> arguments) override {
    real_.run_source(source, entry, groups, group_size, arguments);
  }
  void sort(const KeySort& sort) override {
    ++sorts;
    keys_sorted += sort.size;
    real_.sort(sort);
  }

  std::atomic<std::int64_t> sorts = 0;
  std::atomic<std::int64_t> keys_sorted = 0;

 private:
  runtime::Device& real_ = tested();
  sf::DeviceInfo info_;
  std::size_t largest_given_;
};

struct Results {
  bool has_keys = true;
  std::size_t payload_bytes = 0;
  bool are_positions = false;
};
constexpr Results keys_alone;
constexpr Results positions{false, 8, true};
constexpr Results keys_and_positions{true, 8, true};

/// A sort of host memory.
struct Problem {
  /// Keys have the bits of `mask` at random. Without one, they have extremes and many ties.
  Problem(sf::Type type, std::int64_t size, Results results, sf::Bits mask = 0)
      : keys(size * sf::size_of(type)),
        payload(results.are_positions ? 0 : size * results.payload_bytes),
        sorted(results.has_keys ? keys.size() : 0),
        sorted_payload(size * results.payload_bytes) {
    std::mt19937_64 generator(size);
    const std::size_t width = sf::size_of(type);
    for (std::int64_t index = 0; index < size; ++index) {
      const sf::Bits bits =
          mask != 0 ? generator() & mask : random_bits(type == sf::float16 ? sf::int16 : type, generator);
      std::memcpy(&keys[index * width], &bits, width);
    }
    std::ranges::generate(payload, std::ref(generator));
    const auto handle = [](Bytes& bytes) { return bytes.empty() ? nullptr : bytes.data(); };
    sort = {.type = type,
            .size = size,
            .keys = keys.data(),
            .sorted = handle(sorted),
            .payload = handle(payload),
            .sorted_payload = handle(sorted_payload),
            .payload_bytes = results.payload_bytes == 0 ? 8 : results.payload_bytes,
            .longest = size};
  }

  void cut_into_rows(std::int64_t rows) {
    sort.segments = rows;
    sort.longest = sort.size / rows;
  }

  void cut_at(Indices edges) {
    offsets = std::move(edges);
    sort.offsets = offsets.data();
    sort.segments = std::ssize(offsets) - 1;
    sort.longest = 0;
    for (std::int64_t index = 0; index < sort.segments; ++index) {
      sort.longest = std::max(sort.longest, offsets[index + 1] - offsets[index]);
    }
  }

  /// The wanted places of the results, which are then wiped. NaNs with no payload are in no set order.
  std::vector<std::pair<sf::Bits, sf::Bits>> take_results() {
    const auto word = [&](const Bytes& bytes, std::int64_t place) {
      sf::Bits bits = 0;
      const std::size_t width = bytes.size() / sort.size;
      if (width > 0) std::memcpy(&bits, &bytes[place * width], width);
      return bits;
    };
    const int width = sf::bit_width(sort.type);
    const sf::Bits magnitude = ~sf::Bits{0} >> (65 - width);
    const sf::Bits infinity = magnitude - runtime::Coding<sf::Bits>(sort.type, false).bias;
    const auto edge = [&](std::int64_t index) {
      return offsets.empty() ? index * sort.longest : offsets[index];
    };
    std::vector<std::pair<sf::Bits, sf::Bits>> found;
    for (std::int64_t index = 0; index < sort.segments; ++index) {
      const std::int64_t end = std::min(edge(index + 1), edge(index) + sort.end_wanted);
      for (std::int64_t place = edge(index) + sort.first_wanted; place < end; ++place) {
        const sf::Bits key = word(sorted, place);
        found.emplace_back(sorted_payload.empty() && (key & magnitude) > infinity ? magnitude : key,
                           word(sorted_payload, place));
      }
    }
    std::ranges::fill(sorted, 0xA5);
    std::ranges::fill(sorted_payload, 0xA5);
    return found;
  }

  testing::AssertionResult matches_host(const Shares& shares) {
    sf::place::sort_in_parts(sort, shares);
    const auto got = take_results();
    runtime::host().sort(sort);
    const auto wanted = take_results();
    if (got == wanted) return testing::AssertionSuccess();
    return testing::AssertionFailure() << sort.size << " keys of " << sf::name_of(sort.type) << " differ at "
                                       << std::ranges::mismatch(got, wanted).in1 - got.begin();
  }

  Bytes keys;
  Bytes payload;
  Bytes sorted;
  Bytes sorted_payload;
  Indices offsets;
  KeySort sort{};
};

Shares with_host(runtime::Device& device) { return {{&device, 0.6}, {&runtime::host(), 0.4}}; }
Shares host_runs(int runs) { return Shares(runs, {&runtime::host(), 1.0 / runs}); }

TEST(SortInParts, MergesEveryTypeAndPayload) {
  if (!is_host()) GTEST_SKIP() << "the host does all merging";
  for (const sf::Type type : all_key_types) {
    for (const Results results : {keys_alone, positions, keys_and_positions, Results{true, 1},
                                  Results{false, 2}, Results{true, 4}, Results{true, 8}}) {
      for (const auto& [size, runs] : {std::pair{1, 2}, {7, 3}, {300, 64}, {5001, 2}, {40001, 5}}) {
        Problem problem(type, size, results);
        problem.sort.descending = (runs + results.payload_bytes) % 2 == 1;
        ASSERT_TRUE(problem.matches_host(host_runs(runs)));
      }
    }
  }
}

TEST(SortInParts, MergesManyPiecesHoweverTheKeysAreSpread) {
  if (!is_host()) GTEST_SKIP() << "the host does all merging";
  for (const sf::Type type : {sf::int32, sf::float32, sf::uint64, sf::float64}) {
    const sf::Bits sign = sf::Bits{1} << (sf::bit_width(type) - 1);
    for (const sf::Bits mask : {~sf::Bits{0}, sign, sign | 0xFF, sf::Bits{0xFFFFF}}) {
      ASSERT_TRUE(Problem(type, 150001, keys_alone, mask).matches_host(host_runs(3)));
      ASSERT_TRUE(Problem(type, 150001, keys_and_positions, mask).matches_host(host_runs(37)));
      ASSERT_TRUE(Problem(type, 150001, positions, mask).matches_host(host_runs(4)));
    }
  }
}

TEST(SortInParts, SharesWithTheHostOrWithItself) {
  for (const Shares& shares : {with_host(tested()), Shares{{&tested(), 0.3}, {&tested(), 0.7}},
                               Shares{{&tested(), 0.3}, {&runtime::host(), 0.3}, {&tested(), 0.4}}}) {
    EXPECT_TRUE(Problem(sf::float32, 9001, keys_alone).matches_host(shares));
    EXPECT_TRUE(Problem(sf::int32, 9001, positions).matches_host(shares));
    Problem problem(sf::float64, 5000, {true, 2});
    problem.sort.descending = true;
    EXPECT_TRUE(problem.matches_host(shares));
  }
}

TEST(SortInParts, ADeviceSortsItsFractionWhichMayBeNothing) {
  SmallDevice device(1 << 30);
  Problem problem(sf::int32, 5000, positions);
  EXPECT_TRUE(problem.matches_host({{&device, 1e-9}, {&runtime::host(), 1 - 2e-9}, {&device, 1e-9}}));
  EXPECT_EQ(device.sorts, 0);
  EXPECT_TRUE(problem.matches_host(with_host(device)));
  EXPECT_EQ(device.keys_sorted, 3000);
}

TEST(SortInParts, RowsAreCutOnlyIfTheyMustBe) {
  for (const std::int64_t rows : {2, 3, 40, 4000}) {
    SmallDevice device(400'000);
    Problem problem(sf::int32, 12000, positions);
    problem.cut_into_rows(rows);
    EXPECT_TRUE(problem.matches_host(with_host(device))) << rows;
    EXPECT_EQ(device.keys_sorted % problem.sort.longest == 0, rows >= 40);
    EXPECT_GT(device.sorts, 1);
  }
}

TEST(SortInParts, IrregularSegments) {
  SmallDevice device(600'000);
  const Indices offsets = mixed_offsets(6000);
  for (const Results results : {keys_and_positions, Results{true, 4}}) {
    Problem problem(sf::int32, offsets.back(), results);
    problem.cut_at(offsets);
    EXPECT_TRUE(problem.matches_host(with_host(device)));
    EXPECT_TRUE(problem.matches_host({{&device, 1}}));
  }
}

TEST(SortInParts, WantedPlaces) {
  SmallDevice device(400'000);
  for (const auto& [first, end] : {std::pair{0, 10}, {2500, 2501}, {100, 4000}, {4990, 5000}}) {
    for (const Results results : {keys_alone, positions}) {
      Problem problem(sf::float32, 10000, results);
      problem.cut_into_rows(2);
      problem.sort.first_wanted = first;
      problem.sort.end_wanted = end;
      EXPECT_TRUE(problem.matches_host(with_host(device))) << first;
    }
  }
}

TEST(SortInParts, StaysWithinADeviceATwentiethOfTheData) {
  constexpr std::int64_t limit = 256 << 10;
  SmallDevice device(limit);
  Problem problem(sf::int64, 20 * limit / 16, {true, 8}, 0xFFFF);
  sf::reset_counters();
  const std::int64_t before = sf::counters().peak_bytes;
  // Rows need no host memory, which would be counted too.
  problem.cut_into_rows(problem.sort.size / 256);
  sf::place::sort_in_parts(problem.sort, Shares{{&device, 1}});
  EXPECT_LE(sf::counters().peak_bytes - before, limit);
  problem.cut_into_rows(1);
  EXPECT_TRUE(problem.matches_host({{&device, 1}}));
}

TEST(SortInParts, TwentyTimesTheMemoryLimit) {
  if (!is_limited()) GTEST_SKIP() << "it needs a small STREAMFUSE_MEMORY_LIMIT";
  const auto size = static_cast<std::int64_t>(20 * device().memory_bytes / 16);
  EXPECT_TRUE(Problem(sf::int64, size, {true, 8}, 0xFFFF).matches_host({{&tested(), 0.5}, {&tested(), 0.5}}));
}

TEST(SortInParts, TheFootprintBoundsAWholeSort) {
  if (is_host() || is_limited()) GTEST_SKIP() << "it needs a GPU with room for the whole sort";
  const Indices offsets = mixed_offsets(6000);
  for (const Results results : {keys_alone, positions, keys_and_positions, Results{true, 4}}) {
    for (const bool is_irregular : {false, true}) {
      Problem problem(sf::int32, offsets.back(), results);
      if (is_irregular) problem.cut_at(offsets);
      sf::reset_counters();
      const std::int64_t before = sf::counters().peak_bytes;
      sf::place::sort_in_parts(problem.sort, Shares{{&tested(), 1}});
      EXPECT_GE(sf::counters().peak_bytes - before, std::ssize(problem.keys));
      EXPECT_LE(sf::counters().peak_bytes - before, sf::place::sort_footprint(problem.sort));
    }
  }
}

TEST(SortInParts, HalvesItsRunsWhenMemoryIsTaken) {
  Problem problem(sf::int32, 20000, positions);
  SmallDevice crowded(2 << 20, 10000);
  EXPECT_TRUE(problem.matches_host(with_host(crowded)));
  EXPECT_EQ(crowded.keys_sorted, 12000);
  SmallDevice full(2 << 20, 100);
  EXPECT_ERROR(memory, "the memory is taken", problem.matches_host(with_host(full)));
}

TEST(SortInParts, StopsAtAnInterrupt) {
  Problem problem(sf::int32, 20000, positions);
  SmallDevice device(400'000);
  const sf::InterruptScope scope([] { return true; });
  EXPECT_ERROR(interrupted, "interrupted", sf::place::sort_in_parts(problem.sort, with_host(device)));
}

}  // namespace
}  // namespace support
