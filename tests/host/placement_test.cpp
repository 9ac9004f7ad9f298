// Which device a stream runs on, and what explain says of it. These need an OpenCL device.
#include <thread>

#include "support/support.hpp"
#include "support/system.hpp"

namespace support {
namespace {

const std::vector values{1, 2, 3};

TEST(Placement, ANamedOperandDecides) {
  const sf::Device opencl("opencl:0");
  EXPECT_THAT(sf::explain(sf::stream(values)),
              HasSubstr("device: cpu, because that is predicted to be quickest"));
  const auto resident = sf::stream<int, int>(sf::asarray(values, opencl), values).map(plus);
  EXPECT_THAT(sf::explain(resident), HasSubstr("device: opencl:0, because the data is already there"));
  EXPECT_EQ(resident.to_array().device(), opencl);
  EXPECT_EQ(resident.on(sf::Device("cpu")).sum(), 12);
}

TEST(Placement, ScopesAreCapturedAndPerThread) {
  const auto recorded = [] {
    const sf::DeviceScope scope(sf::Device("opencl:0"));
    std::thread([] { EXPECT_TRUE(sf::default_device().is_auto()); }).join();
    return sf::stream(values);
  }();
  EXPECT_TRUE(sf::default_device().is_auto());
  EXPECT_THAT(sf::explain(recorded), HasSubstr("device: opencl:0, because it was chosen by a scope"));
}

TEST(Placement, TwoNamedDevicesAreAnError) {
  const sf::Array here = sf::asarray(values, sf::Device("cpu"));
  const sf::Array there = here.to(sf::Device("opencl:0"));
  EXPECT_ERROR(device, "but are on cpu and opencl:0", sf::stream<int, int>(here, there).count());
  EXPECT_EQ((sf::stream<int, int>(here, there.to(here.device())).map(plus).sum()), 12);
}

TEST(Placement, ExplainGivesKernelsBytesAndReasons) {
  const auto pipeline = sf::stream(values).filter(identity).expand(identity, plus).scan(0, plus);
  EXPECT_EQ(sf::explain(pipeline.on(sf::Device("cpu"))),
            "device: cpu, because it was chosen with on()\n"
            "kernel 1: filter, offsets for expand\n"
            "  over 3 elements; reads 4 bytes for each element, and writes 12 for each that it keeps\n"
            "  ends here because an expansion is shared out evenly by its offsets\n"
            "  arithmetic intensity: 1.20 operations for each byte\n"
            "kernel 2: expand, scan, store\n"
            "  over the expanded elements; reads 12 bytes for each item, and writes 8 for each element\n"
            "  arithmetic intensity: 1.85 operations for each byte\n");
}

TEST(Placement, ATeamHasOneNameWhateverTheOrder) {
  EXPECT_EQ(sf::Device("opencl:0+cpu"), sf::Device("cpu+opencl:0"));
  EXPECT_EQ(sf::Device("opencl:0+cpu").name(), "cpu+opencl:0");
  EXPECT_ERROR(device, "once", sf::Device("cpu+cpu"));
  EXPECT_ERROR(device, "auto", sf::Device("auto+cpu"));
  EXPECT_ERROR(device, "there is no device ''", sf::Device("cpu+"));
  EXPECT_ERROR(device, "several devices", sf::profile(sf::Device("cpu+opencl:0")));
}

TEST(Placement, SmallWorkOpensNoDriver) {
  const std::vector many(10'000, 1.0F);
  for (int turn = 0; turn < 20'000; ++turn) ASSERT_EQ(sf::stream(many).sum(), 10'000);
  ASSERT_EQ(sf::iota(10'000'000).max(), 9'999'999);
  EXPECT_THAT(read_file("/proc/self/maps"), testing::Not(testing::ContainsRegex("libOpenCL|libcuda")));

  const auto busy = [](auto index) {
    return sf::loop(0, 1 << 20, index, [](auto, auto x) { return x + 1; });
  };
  // The filter spares the test the work, which the model cannot know.
  EXPECT_EQ(sf::iota(100'000).filter([](auto index) { return index < 1; }).map(busy).sum(), 1 << 20);
  EXPECT_THAT(read_file("/proc/self/maps"), HasSubstr("libOpenCL"));
}

TEST(Placement, MeasuringLeavesNoTraceAndIsCached) {
  const sf::WorkLog log;
  const sf::Profile first = sf::profile(sf::Device("cpu"));
  EXPECT_GT(first.memory_bandwidth(), 0);
  EXPECT_EQ(sf::counters().launches + sf::counters().compiles + sf::counters().peak_bytes, 0);
  EXPECT_THAT(log.entries(), IsEmpty());

  const TemporaryFolder cache;
  const std::string command = "STREAMFUSE_CACHE_DIR=" + cache / "own" + " scenario print-profile";
  const std::string measured = shell(command).output;
  EXPECT_EQ(sf::parse_profiles(measured).size(), 1);
  EXPECT_EQ(shell(command).output, measured);
}

TEST(Placement, SmallWorkCompilesNothing) {
  sf::reset_counters();
  EXPECT_EQ(sf::stream(values).map([](auto x) { return x * x; }).sum(), 14);
  EXPECT_EQ(sf::counters().compiles, 0);
}

}  // namespace
}  // namespace support
