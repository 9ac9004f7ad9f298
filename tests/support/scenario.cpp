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

void print_profile() { fmt::print("{}", sf::format_profiles(std::array{sf::profile(sf::Device("cpu"))})); }

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string_view, void (*)()> scenarios{{"keep-global-array", keep_global_array},
                                                         {"sum-squares", sum_squares},
                                                         {"hash-float-totals", hash_float_totals},
                                                         {"print-profile", print_profile}};
  try {
    scenarios.at(argv[argc - 1])();
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
