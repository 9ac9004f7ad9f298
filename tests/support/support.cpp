#include "support/support.hpp"

#include "base/numbers.hpp"
#include "base/settings.hpp"

namespace support {

using sf::detail::Bits;

bool is_simulated() { return !sf::environment_variable("STREAMFUSE_TEST_SIZE").empty(); }

std::int64_t large_size() {
  return is_simulated() ? std::stoll(sf::environment_variable("STREAMFUSE_TEST_SIZE")) : 1'000'003;
}

std::vector<std::int64_t> lengths() {
  std::vector<std::int64_t> all{0, 1, 2};
  for (const std::int64_t width : {4, 8, 16, 32, 64, 256, 1024, 4096, 32768}) {
    if (4 * width < large_size()) all.insert(all.end(), {width - 1, width, width + 1});
  }
  all.push_back(large_size());
  return all;
}

const sf::DeviceInfo& device() {
  return (sf::default_device().is_auto() ? sf::Device("cpu") : sf::default_device()).info();
}

bool is_host() { return device().name == "cpu"; }

bool has_feature(std::string_view feature) { return std::ranges::count(device().features, feature) > 0; }

Bits random_bits(sf::Type type, std::mt19937_64& generator) {
  return sf::visit(type, [&]<class T>(T) -> Bits {
    using Limits = std::numeric_limits<T>;
    const Bits noise = generator();
    if constexpr (std::is_same_v<T, bool>) {
      return noise % 2;
    } else {
      static constexpr std::array<T, 10> extremes{
          0,
          1,
          static_cast<T>(-1),
          Limits::lowest(),
          Limits::max(),
          Limits::min(),
          Limits::denorm_min(),
          Limits::infinity(),
          Limits::quiet_NaN(),
          static_cast<T>(std::is_integral_v<T> ? 8.0 * sizeof(T) : -0.0)};
      const int small = static_cast<int>(noise % 141) - 70;
      switch (generator() % 4) {
        case 0: return sf::to_bits(extremes[noise % extremes.size()]);
        case 1: return sf::to_bits(static_cast<T>(small));
        case 2: return sf::to_bits(static_cast<T>(static_cast<T>(small) / 4));
        default: return sf::to_bits(sf::from_bits<T>(noise));
      }
    }
  });
}

std::string difference(std::span<const sf::detail::Scalar> got, std::span<const sf::detail::Scalar> wanted) {
  const auto is_nan = [](const sf::detail::Scalar& leaf) {
    return sf::visit(leaf.type, [&]<class T>(T) { return std::isnan(sf::from_bits<T>(leaf.bits)); });
  };
  for (std::size_t leaf = 0; leaf < got.size(); ++leaf) {
    if (got[leaf].bits == wanted[leaf].bits || (is_nan(got[leaf]) && is_nan(wanted[leaf]))) continue;
    return "leaf " + std::to_string(leaf) + " is " + sf::format_number(got[leaf].type, got[leaf].bits) +
           ", not " + sf::format_number(wanted[leaf].type, wanted[leaf].bits);
  }
  return "";
}

testing::AssertionResult fails(const std::function<void()>& action, sf::ErrorKind kind,
                               std::string_view words) {
  try {
    action();
  } catch (const sf::Error& error) {
    const bool matches =
        error.kind() == kind && std::string_view(error.what()).find(words) != std::string::npos;
    return testing::AssertionResult(matches)
           << "it threw kind " << static_cast<int>(error.kind()) << ": " << error.what();
  }
  return testing::AssertionFailure() << "it threw nothing";
}

}  // namespace support
