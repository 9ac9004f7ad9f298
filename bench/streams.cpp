// Our side of the stream cases. Every call traces, plans and allocates its result, as a user's would.
#include <streamfuse/streamfuse.hpp>

#include "harness.hpp"

namespace sf = streamfuse;

namespace {

using Real = sf::Var<float>;

Real call_price(Real x, Real y, Real z) {
  constexpr float rate = 0.02F;
  constexpr float volatility = 0.3F;
  const auto normal = [](Real d) { return 0.5F + (0.5F * sf::erf(d * 0.70710678F)); };
  const Real spot = 5 + (25 * x);
  const Real strike = 1 + (99 * y);
  const Real years = 0.25F + (9.75F * z);
  const Real spread = volatility * sf::sqrt(years);
  const Real d = (sf::log(spot / strike) + ((rate + (volatility * volatility / 2)) * years)) / spread;
  return (spot * normal(d)) - (strike * sf::exp(-rate * years) * normal(d - spread));
}

void run(bench::Harness& harness) {
  const sf::Device device(harness.device());
  const sf::DeviceScope scope(device);
  harness.wait = [&] { device.wait(); };

  const std::vector<float> on_host = harness.reals(1);
  const sf::Array x = sf::asarray(on_host);
  const sf::Array y = sf::asarray(harness.reals(2));
  const sf::Array z = sf::asarray(harness.reals(3));
  const sf::Array numbers = sf::asarray(harness.counts<std::int64_t>(harness.size()));
  const sf::Array counts = sf::asarray(harness.counts<std::int32_t>(harness.size() / 4));
  const sf::Array items = sf::asarray(std::span(on_host).first(counts.size()));

  const auto time_array = [&]<class T = float>(const std::string& name, const auto& make, T = {}) {
    sf::Array result;
    harness.time(name, [&] { result = make(); }, [&] { return bench::total(result.to_vector<T>()); });
  };
  const auto time_number = [&](const std::string& name, const auto& compute) {
    float result = 0;
    harness.time(name, [&] { result = compute(); }, [&] { return result; });
  };
  const auto scale_and_add = [](auto a, auto b) { return (2.5F * a) + b; };
  const auto over_half = [](auto a) { return a > 0.5F; };

  time_number("sum", [&] { return sf::stream<float>(x).sum(); });
  time_array("map", [&] { return sf::stream<float, float>(x, y).map(scale_and_add).to_array(); });
  time_number("map_sum", [&] { return sf::stream<float, float>(x, y).map(scale_and_add).sum(); });
  time_array("filter", [&] { return sf::stream<float>(x).filter(over_half).to_array(); });
  time_array("map_filter", [&] {
    return sf::stream<float, float>(x, y)
        .map(scale_and_add)
        .filter([](auto a) { return a > 1.75F; })
        .to_array();
  });
  time_number("filter_map_sum", [&] {
    return sf::stream<float>(x).filter(over_half).map([](auto a) { return sf::sqrt(a); }).sum();
  });
  time_number("expand_sum", [&] {
    return sf::stream<float, std::int32_t>(items, counts)
        .expand([](auto, auto count) { return count; },
                [](auto item, auto, auto rank) { return item * sf::cast<std::int32_t>(rank); })
        .sum();
  });
  time_array(
      "scan",
      [&] {
        return sf::stream<std::int64_t>(numbers).scan(0, [](auto a, auto b) { return a + b; }).to_array();
      },
      std::int64_t{});
  time_array("black_scholes",
             [&] { return sf::stream<float, float, float>(x, y, z).map(call_price).to_array(); });
  if (!device.info().is_cpu) time_array("upload", [&] { return sf::asarray(on_host); });
}

}  // namespace

int main(int argc, char** argv) { return bench::run_contender("streamfuse", argc, argv, run); }
