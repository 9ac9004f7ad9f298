// Arrays with streams, with kernels over an index space, and with other code.
#include "support/arrays.hpp"
#include "support/records.hpp"

namespace support {
namespace {

TEST(Interop, StreamsAndArraysConvertWithNoCopy) {
  const Array squares =
      sf::iota(600).map([](auto index) { return index * index; }).to_array().reshape({20, 30});
  sf::reset_counters();
  EXPECT_EQ(sf::stream<std::int64_t>(squares).max(), 599 * 599);
  EXPECT_EQ(sf::stream<std::int64_t>(squares(slice(_, _, -1), 1))
                .reduce(std::int64_t{0}, [](auto, auto later) { return later; }),
            1);
  EXPECT_EQ(sf::counters().launches, 2);
}

TEST(Interop, KernelOverAnIndexSpace) {
  const Array x = noise({30, 70});
  const auto grid = sf::table<int>(x);
  const Array slopes = sf::tabulate({30, 70}, [&](auto row, auto column) {
    return sf::when(
        column > 0, [&] { return grid(row, column) - grid(row, column - 1); },
        [&] { return grid(row, column); });
  });
  EXPECT_TRUE(same(slopes, sf::diff(x, 1, 1, 0)));
  EXPECT_ERROR(index, "index 70 is out of range for length 70",
               sf::tabulate({30, 70}, [&](auto row, auto column) { return grid(row, column + 1); }));
  const Array trades = sf::tabulate({2}, [](auto index) { return sf::Traced<Trade>{0.5F, index}; });
  EXPECT_ARRAY(trades.field("price") + sf::astype(trades.field("shares"), sf::float32), {2}, {0.5, 1.5});
}

TEST(Interop, WrappedHostMemoryIsReadAndWrittenAtOnce) {
  std::vector ones(4096, 1.0F);
  Array wrapped = sf::wrap(ones.data(), sf::float32, {4096});
  const Array total = sf::sum(wrapped);
  const Array selected = wrapped[wrapped > 0];
  std::ranges::fill(ones, 0);
  EXPECT_ARRAY(total + sf::sum(selected), {}, {8192});
  wrapped += 2;
  EXPECT_THAT(ones, testing::Each(2));

  std::vector numbers{0, 1, 2, 3, 4, 5};
  const Array reversed = sf::wrap(&numbers[4], sf::int32, {3, 2}, sf::Device("cpu"), {-2, 1});
  reversed(_, 0) = sf::wrap(numbers.data(), sf::int32, {3});
  EXPECT_THAT(numbers, ElementsAre(2, 1, 1, 3, 0, 5));
}

TEST(Interop, RawMemoryIsSharedAndPinned) {
  const Array x = sf::asarray({1, 2, 3, 4});
  const Array before = x * 1;
  const sf::RawMemory memory = sf::raw_memory(x[slice(1, _, 2)]);
  EXPECT_EQ(memory.offset_bytes, 4);
  EXPECT_THAT(memory.stride_bytes, ElementsAre(8));
  EXPECT_EQ(sf::native_context(x.device()) == nullptr, is_host());

  sf::wrap(memory.handle, sf::int32, {4}, x.device())[0] = 9;
  EXPECT_ARRAY(x - before, {4}, {8, 0, 0, 0});
  Array(x).assign(7);
  EXPECT_EQ(sf::raw_memory(x).handle, memory.handle);
}

TEST(Interop, HandWrittenKernel) {
  const std::string source = R"(
    SF_KERNEL mirror(SF_GLOBAL i32* values, i64 shift) {
      SF_SHARED i32 cells[SF_GROUP];
      const i64 index = sf_group() * SF_GROUP + sf_thread();
      cells[sf_thread()] = values[index];
      sf_barrier();
      values[index] = cells[SF_GROUP - 1 - sf_thread()] + (i32)shift;
    })";
  const Array x = sf::arange(8, sf::int32);
  const Array before = x + 0;
  if (is_host()) {
    EXPECT_ERROR(device, "needs a CUDA or OpenCL device", sf::launch(source, "mirror", 2, 4, {x, 10}));
    return;
  }
  sf::launch(source, "mirror", 2, 4, {x, 10});
  EXPECT_ARRAY(x, {8}, {13, 12, 11, 10, 17, 16, 15, 14});
  EXPECT_ARRAY(before[0], {}, {0});
  EXPECT_ERROR(value, "argument 1 must be", sf::launch(source, "mirror", 1, 4, {x[slice(4, _)], 10}));
}

}  // namespace
}  // namespace support
