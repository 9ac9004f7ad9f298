// What every contender shares: the inputs, the timing and the report. harness.py is its twin.
//
// A contender is run as `PROGRAM DEVICE SIZE [CASE...]`, and prints a line of JSON for each case.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

namespace bench {

/// Well mixed, so that no branch on the data can be predicted.
inline std::uint32_t scramble(std::uint32_t bits) {
  bits = (bits ^ (bits >> 16)) * 0x9e3779b1U;
  bits = (bits ^ (bits >> 15)) * 0x85ebca77U;
  return bits ^ (bits >> 16);
}

class Harness {
 public:
  Harness(std::string contender, int argc, char** argv)
      : contender_(std::move(contender)),
        device_(argv[1]),
        size_(std::stoll(argv[2])),
        wanted_(argv + 3, argv + argc) {}

  const std::string& device() const { return device_; }
  std::int64_t size() const { return size_; }

  /// From 0 to 1.
  std::vector<float> reals(std::uint32_t seed) const {
    return generate<float>(size_, seed,
                           [](std::uint32_t bits) { return static_cast<float>(bits >> 8) * 0x1p-24F; });
  }

  /// From 0 to 8.
  template <class T>
  std::vector<T> counts(std::int64_t size) const {
    return generate<T>(size, 0, [](std::uint32_t bits) { return static_cast<T>(bits % 9); });
  }

  bool wants(const std::string& name) const {
    return wanted_.empty() || std::find(wanted_.begin(), wanted_.end(), name) != wanted_.end();
  }

  /// What `run` calls to let queued work finish.
  std::function<void()> wait = [] {};

  /// `checksum()` is the sum of the last result, which shows that contenders did the same job.
  template <class Run, class Checksum>
  void time(const std::string& name, const Run& run, const Checksum& checksum) const {
    if (!wants(name)) return;
    const auto milliseconds = [&](int calls) {
      const auto start = std::chrono::steady_clock::now();
      for (int call = 0; call < calls; ++call) run();
      wait();
      return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    };
    const double first = milliseconds(1);
    const int batch = std::max(1, static_cast<int>(1 / milliseconds(1)));
    std::vector<double> samples;
    for (double spent = 0; samples.size() < (spent < 1000 ? 5U : 2U) || spent < 150;
         spent += samples.back()) {
      samples.push_back(milliseconds(batch));
    }
    std::sort(samples.begin(), samples.end());
    std::printf(
        "{\"contender\": \"%s\", \"case\": \"%s\", \"first_ms\": %g, \"ms\": %g, \"checksum\": %.17g}\n",
        contender_.c_str(), name.c_str(), first, samples[samples.size() / 2] / batch,
        static_cast<double>(checksum()));
    std::fflush(stdout);
  }

 private:
  template <class T, class Convert>
  static std::vector<T> generate(std::int64_t size, std::uint32_t seed, const Convert& convert) {
    std::vector<T> values(size);
    for (std::int64_t index = 0; index < size; ++index) {
      values[index] = convert(scramble(index + (seed << 29)));
    }
    return values;
  }

  std::string contender_;
  std::string device_;
  std::int64_t size_;
  std::vector<std::string> wanted_;
};

template <class T>
double total(const std::vector<T>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

/// A contender's main.
inline int run_contender(const char* name, int argc, char** argv, const std::function<void(Harness&)>& run) {
  try {
    Harness harness(name, argc, argv);
    run(harness);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", name, error.what());
    return 1;
  }
}

}  // namespace bench
