// A user's file, for timing the C++ compiler. thrust_user.cpp does the same job.
#include <streamfuse/streamfuse.hpp>

// NOLINTNEXTLINE(misc-use-internal-linkage): then it would not be compiled
float large_total(const std::vector<float>& values) {
  return streamfuse::stream(values)
      .map([](auto x) { return x * x; })
      .filter([](auto x) { return x > 2; })
      .sum();
}
