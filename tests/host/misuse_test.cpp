// Mistakes get a message that gives the rule and the values.
#include "support/records.hpp"
#include "support/support.hpp"

namespace support {
namespace {

TEST(Misuse, TracedValueEscapesItsLambda) {
  sf::Var<std::int64_t> escaped;
  const auto first = sf::iota(3).map([&](auto x) { return escaped = x; });
  EXPECT_ERROR(value, "used outside the lambda that made it", escaped + 1);
  EXPECT_ERROR(value, "used outside the lambda that made it", first.map([&](auto x) { return x + escaped; }));
  EXPECT_EQ(first.sum(), 3);
}

TEST(Misuse, TracedValueEscapesABranch) {
  const auto leaky = [](auto x) {
    auto inner = x;
    sf::when(x > 1, [&] { return inner = x * 2; }, [&] { return x; });
    return inner;
  };
  EXPECT_ERROR(value, "used outside the lambda that made it", sf::iota(3).map(leaky));
}

TEST(Misuse, AskingATracedValueForItsNumber) {
  EXPECT_ERROR(value, "has no number until its kernel runs",
               sf::iota(3).map([](auto x) { return x.value(); }));
}

TEST(Misuse, UnrollingAVeryLongLoop) {
  const auto unrolled = [](auto x) {
    for (int step = 0; step < 1'000'000; ++step) x = x * x;
    return x;
  };
  EXPECT_ERROR(value, "use sf::loop for long ones", sf::iota(3).map(unrolled));
}

TEST(Misuse, Sizes) {
  EXPECT_ERROR(value, "the first has 2 and input 2 has 1",
               sf::stream(std::vector{1, 2}, std::vector{1}).count());
  EXPECT_ERROR(value, "but is -1", sf::iota(-1));
  EXPECT_ERROR(value, "2 elements do not make the shape (3,)", sf::asarray(std::vector{1, 2}).reshape({3}));
  EXPECT_ERROR(value, "2^62 elements or more", sf::Array(nullptr, sf::Type::int8, {1LL << 32, 1LL << 32}));
  EXPECT_ERROR(index, "has 1 dimensions, but was given 2", sf::table<int>(std::vector{1})(0, 0));
}

TEST(Misuse, Types) {
  EXPECT_ERROR(type, "are int32, and cannot be read as float32",
               sf::stream<float>(sf::asarray(std::vector{1})));
  EXPECT_ERROR(type, "{price: float32, shares: int32}",
               sf::stream<Affine>(sf::asarray(std::vector<Trade>(1))));
}

TEST(Misuse, DeviceNames) {
  EXPECT_ERROR(device, "the names are auto, cpu, cuda:N and opencl:N", sf::Device("gpu"));
  EXPECT_ERROR(device, "there is no device 'opencl:99'; this machine has opencl:0", sf::Device("opencl:99"));
}

}  // namespace
}  // namespace support
