#include <algorithm>
#include <random>
#include <string>

#include "workload.hpp"

namespace workloads {

namespace {

Column generate(std::int64_t size) {
  std::mt19937 generator(1);
  std::vector<std::int32_t> counts(size);
  for (std::int32_t& count : counts) count = static_cast<std::int32_t>(generator() % 5);
  return counts;
}

[[noreturn]] void reject(const std::string& reason) {
  throw sf::Error(sf::ErrorKind::value, "repeat: " + reason);
}

[[noreturn]] void reject_floats() { reject("the counts must be integers, but the input holds floats"); }

sf::Array run(const sf::Array& input) {
  return sf::visit(input.dtype().type(), [&]<class T>(T) -> sf::Array {
    if constexpr (std::is_floating_point_v<T>) {
      reject_floats();
    } else {
      const auto counts = sf::table<T>(input.reshape({input.size()}));
      return sf::iota(input.size())
          .expand([&](auto index) { return counts(index); }, [](auto index, auto /*rank*/) { return index; })
          .to_array();
    }
  });
}

template <class T>
std::size_t checked_total(const std::vector<T>& counts) {
  const std::uint64_t most = sf::Device("cpu").info().memory_bytes / sizeof(std::int64_t);
  std::uint64_t total = 0;
  for (std::size_t index = 0; index < counts.size(); ++index) {
    if (std::cmp_less(counts[index], 0)) {
      reject("a count cannot be negative, but element " + std::to_string(index) + " is " +
             std::to_string(counts[index]));
    }
    if (std::cmp_greater(counts[index], most - total)) {
      reject("out of memory: the counts add up to more than the " + std::to_string(most) +
             " indices that this machine can hold");
    }
    total += counts[index];
  }
  return total;
}

void run_serially(const Column& input, std::size_t /*columns*/, Column& output) {
  std::visit(
      [&]<class T>(const std::vector<T>& counts) {
        if constexpr (std::is_floating_point_v<T>) {
          reject_floats();
        } else {
          std::vector<std::int64_t>& indices = reuse<std::int64_t>(output);
          indices.resize(checked_total(counts));
          auto next = indices.begin();
          for (std::int64_t index = 0; index < std::ssize(counts); ++index) {
            next = std::fill_n(next, counts[index], index);
          }
        }
      },
      input);
}

}  // namespace

const Workload repeat{.name = "repeat",
                      .summary = "each index i, as many times as element i says",
                      .generate = generate,
                      .run = run,
                      .run_serially = run_serially,
                      .takes_any_numbers = false};

}  // namespace workloads
