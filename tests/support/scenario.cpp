// Things that the tests need a whole process for. It takes one's name, and prints its result.
#include <fmt/format.h>

#include <map>
#include <streamfuse/streamfuse.hpp>

#include "base/hash.hpp"

namespace sf = streamfuse;

namespace {

sf::Array outlives_main;

void keep_global_array() {
  outlives_main = sf::iota(5000).map([](auto index) { return index * 2; }).to_array();
}

void sum_squares() {
  fmt::print("{}", sf::iota(1000).map([](auto index) { return index * index; }).sum());
}

void hash_float_totals() {
  const std::vector values(1'000'000, 0.3F);
  std::vector totals = sf::stream(values).scan(0.0F, [](auto a, auto b) { return a + b; }).to_vector();
  totals.push_back(sf::stream(values).sum());
  fmt::print("{}", sf::hash_bytes({reinterpret_cast<const char*>(totals.data()), 4 * totals.size()}).hex());
}

/// With room for one array of 8 MB, and not for two.
void run_out_of_memory() {
  const auto make = [] { return sf::iota(1'000'000).to_array(); };
  try {
    const sf::Array first = make();
    make();
  } catch (const sf::Error& error) {
    fmt::print("{}\n", error.what());
  }
  fmt::print("then {}", sf::stream<std::int64_t>(make()).max());
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string_view, void (*)()> scenarios{{"keep-global-array", keep_global_array},
                                                         {"sum-squares", sum_squares},
                                                         {"hash-float-totals", hash_float_totals},
                                                         {"run-out-of-memory", run_out_of_memory}};
  try {
    scenarios.at(argv[argc - 1])();
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
