#include <fmt/format.h>

#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "array_runner.hpp"
#include "placement.hpp"
#include "predict.hpp"

namespace bench {

namespace {

using cli::median;
using cli::Times;

/// Its work grows faster than its input.
constexpr std::int64_t largest_product = 1'000'000;

bool is_close(double ms, double best_ms) { return ms <= std::max(1.1 * best_ms, best_ms + 0.002); }

/// A few milliseconds of runs. Their median leaves out the first, which finds the last device's data in the
/// caches.
Times take_turn(cli::Runner& runner, sf::Device device) {
  std::vector<Times> samples;
  for (double spent = 0; spent < 5;) spent += samples.emplace_back(runner.run_on(device)).total();
  if (samples.size() > 1) samples.erase(samples.begin());
  return cli::median_times(samples);
}

/// "auto" moves to a GPU only once the savings forgone exceed the cost of starting it and compiling.
void warm_up(cli::Runner& runner, std::span<const sf::Device> devices) {
  double best_ms = INFINITY;
  for (const sf::Device device : devices) {
    runner.run_on(device);
    best_ms = std::min(best_ms, take_turn(runner, device).total());
  }
  runner.run_on(sf::Device());
  if (std::ranges::all_of(sf::devices(), &sf::DeviceInfo::is_cpu)) return;
  cli::Stopwatch watch;
  for (double spent = 0, forgone = 0; spent < 5000 && forgone < 1500;) {
    const double ms = take_turn(runner, sf::Device()).total();
    if (is_close(ms, best_ms)) return;
    const double lap = watch.lap();
    spent += lap;
    forgone += lap * (1 - (best_ms / ms));
  }
}

/// The devices take turns, in every order, so that a slow spell of the machine falls on them alike.
std::vector<Times> time_in_turns(cli::Runner& runner, std::span<const sf::Device> devices) {
  std::vector<std::vector<Times>> turns(devices.size());
  std::vector<std::size_t> order(devices.size());
  std::iota(order.begin(), order.end(), 0);
  cli::Stopwatch watch;
  double spent = 0;
  for (int round = 0; round < 3 || (round < 18 && spent < 3000); ++round) {
    for (const std::size_t index : order) turns[index].push_back(take_turn(runner, devices[index]));
    std::ranges::next_permutation(order);
    spent += watch.lap();
  }
  std::vector<Times> medians;
  std::ranges::transform(turns, std::back_inserter(medians), cli::median_times);
  return medians;
}

std::string places_in(const cli::Trace& trace) {
  std::set<std::string> names;
  for (const auto& launch : trace.launches) names.insert(launch.device.name());
  return fmt::format("{}", fmt::join(names, ","));
}

struct Score {
  std::map<std::string, std::vector<double>> errors;  ///< Relative, by device.
  int cases = 0;
  int close_cases = 0;
};

void measure_case(const workloads::Workload& workload, std::int64_t size, std::span<const sf::Device> devices,
                  Score& score, std::ostream& json) {
  cli::ArrayRunner runner(workload, cli::generate_input(workload, size));
  warm_up(runner, devices);
  std::vector contenders(devices.begin(), devices.end());
  contenders.emplace_back();
  const std::vector<Times> times = time_in_turns(runner, contenders);
  const double best_ms = std::ranges::min(std::span(times).first(devices.size()), {}, &Times::total).total();
  const bool auto_is_close = is_close(times.back().total(), best_ms);
  ++score.cases;
  score.close_cases += auto_is_close ? 1 : 0;

  for (std::size_t index = 0; index < contenders.size(); ++index) {
    const sf::Device device = contenders[index];
    const Times& measured = times[index];
    const cli::Trace trace = runner.trace_on(device);
    const Times predicted = cli::predict(trace, device).value_or(Times{NAN, NAN, NAN});
    const double error = (predicted.total() / measured.total()) - 1;
    if (!std::isnan(error)) score.errors[device.name()].push_back(std::abs(error));
    const std::string choice = fmt::format("  on {}, {:.2f}x the best{}", places_in(trace),
                                           measured.total() / best_ms, auto_is_close ? "" : ": MISSED");
    fmt::print("{:<10}{:>10} {:<9}{:>12.4f}{:>12.4f}{:>+7.0f}%{:>12.4f}{:>12.4f}{:>9}{}\n", workload.name,
               size, device.name(), predicted.total(), measured.total(), 100 * error, predicted.run,
               measured.run, trace.launches.size(), device.is_auto() ? choice : "");
    const auto parts = [](const Times& each) {
      return nlohmann::ordered_json{{"upload", each.upload}, {"run", each.run}, {"download", each.download}};
    };
    record(json, {{"part", "cases"},
                  {"algorithm", workload.name},
                  {"size", size},
                  {"device", device.name()},
                  {"ran_on", places_in(trace)},
                  {"predicted_ms", parts(predicted)},
                  {"measured_ms", parts(measured)}});
  }
}

void report(const Score& score, std::int64_t size, std::ostream& json) {
  if (score.cases == 0) return;
  std::map<std::string, double> medians;
  fmt::print("So far, the median prediction error (target: under 25%) is");
  for (const auto& [device, errors] : score.errors) {
    medians[device] = median(errors);
    fmt::print(" {:.0f}% on {};", 100 * medians[device], device);
  }
  const double share = static_cast<double>(score.close_cases) / score.cases;
  fmt::print("\nauto is within 10% or 2 us of the best device in {} of {} cases, {:.0f}% (target: 95%)\n\n",
             score.close_cases, score.cases, 100 * share);
  record(json, {{"part", "summary"},
                {"last_size", size},
                {"cases", score.cases},
                {"median_error", medians},
                {"auto_close_share", share}});
}

}  // namespace

void measure_cases(std::span<const workloads::Workload* const> algorithms,
                   std::span<const std::int64_t> sizes, std::span<const sf::Device> devices,
                   std::ostream& json) {
  for (const sf::Device device : devices) {
    fmt::print("{}: {}{}\n", device.name(), device.info().description,
               device.info().is_cpu ? " (not a GPU)" : "");
  }
  Score score;
  for (const std::int64_t size : sizes) {
    fmt::print("{:<10}{:>10} {:<9}{:>12}{:>12}{:>8}{:>12}{:>12}{:>9}\n", "(ms)", "size", "device",
               "predicted", "measured", "error", "pred. run", "meas. run", "launches");
    for (const auto* workload : algorithms) {
      if (workload != &workloads::matmul || size <= largest_product) {
        measure_case(*workload, size, devices, score, json);
      }
    }
    report(score, size, json);
  }
}

}  // namespace bench
