// Which device a stream runs on, and what explain says of it. These need an OpenCL device.
#include <thread>

#include "support/support.hpp"

namespace support {
namespace {

const std::vector values{1, 2, 3};

TEST(Placement, AutoIsWhereTheDataIs) {
  const sf::Device opencl("opencl:0");
  EXPECT_THAT(sf::explain(sf::stream(values)), HasSubstr("device: cpu, because the data is already there"));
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
  EXPECT_EQ(sf::explain(pipeline),
            "device: cpu, because the data is already there\n"
            "kernel 1: filter, offsets for expand\n"
            "  over 3 elements; reads 4 bytes for each element, and writes 12 for each that it keeps\n"
            "  ends here because an expansion is shared out evenly by its offsets\n"
            "kernel 2: expand, scan, store\n"
            "  over the expanded elements; reads 12 bytes for each item, and writes 8 for each element\n");
}

TEST(Placement, SmallWorkCompilesNothing) {
  sf::reset_counters();
  EXPECT_EQ(sf::stream(values).map([](auto x) { return x * x; }).sum(), 14);
  EXPECT_EQ(sf::counters().compiles, 0);
}

}  // namespace
}  // namespace support
