// Splits and chunks. Both run from host memory to host memory.
#include <fmt/core.h>

#include "placement.hpp"

namespace bench {

namespace {

sf::Array samples(std::int64_t size) { return sf::asarray(std::vector(size, 0.5F), sf::Device()); }

/// The median of warm calls.
double seconds_of(const auto& action) {
  action();
  std::vector<double> laps(5);
  cli::Stopwatch watch;
  for (double& lap : laps) {
    action();
    lap = watch.lap() / 1e3;
  }
  return cli::median(laps);
}

void map_on(sf::Device device, const sf::Array& input, const auto& kernel) {
  sf::eval(sf::stream<float>(input).on(device).map(kernel).to_array().to(sf::Device()));
}

std::string_view caveat(sf::Device device) { return device.info().is_cpu ? " (not a GPU figure)" : ""; }

}  // namespace

void measure_split(sf::Device device, std::ostream& json) {
  const sf::Device cpu("cpu");
  const sf::Device team("cpu+" + device.name());
  const sf::Profile profile = sf::profile(device);
  // Enough steps that an element takes twenty times as long to compute as to copy up and down.
  constexpr double operations_in_a_step = 12;
  const double copy_seconds =
      sizeof(float) * ((1 / profile.upload_bandwidth) + (1 / profile.download_bandwidth));
  const int steps =
      std::max(64, static_cast<int>(20 * copy_seconds * profile.arithmetic.float32 / operations_in_a_step));
  // Only the total is carried between steps, so that the latency of arithmetic is not the limit.
  const auto kernel = [steps](auto x) {
    return sf::loop(0, steps, x, [&](auto step, auto total) {
      const auto t = x * sf::cast<float>(step);
      return total + (((t + 1) * (t - 2)) - ((t + 3) * (t - x) * (t + x)));
    });
  };
  const auto rate_of = [&](sf::Device place, std::int64_t size) {
    const sf::Array input = samples(size);
    return static_cast<double>(size) / seconds_of([&] { map_on(place, input, kernel); });
  };
  // Each gets enough for a tenth of a second or more, and the team gets both.
  std::int64_t both = 0;
  const auto rate_alone = [&](sf::Device member) {
    for (std::int64_t size = 4000;; size *= 2) {
      const double rate = rate_of(member, size);
      if (static_cast<double>(size) / rate < 0.1) continue;
      both += size;
      return rate;
    }
  };
  const double cpu_rate = rate_alone(cpu);
  const double device_rate = rate_alone(device);
  const double team_rate = rate_of(team, both);
  const double share = team_rate / (cpu_rate + device_rate);
  fmt::print(
      "split, {} steps for each element: cpu {:.3g}, {} {:.3g}, {} {:.3g} elements/s: {:.0f}% of the sum "
      "(target: 90%){}\n",
      steps, cpu_rate, device.name(), device_rate, team.name(), team_rate, 100 * share, caveat(device));
  record(json, {{"part", "split"},
                {"device", device.name()},
                {"is_cpu", device.info().is_cpu},
                {"cpu_per_s", cpu_rate},
                {"device_per_s", device_rate},
                {"team_per_s", team_rate},
                {"share", share}});
}

void measure_chunks(sf::Device device, std::int64_t memory_limit, std::ostream& json) {
  const sf::Profile profile = sf::profile(device);
  const std::int64_t bytes = 8 * memory_limit;
  const sf::Array input = samples(bytes / std::int64_t{sizeof(float)});
  const auto measure = [&](std::string_view name, double link_rate, const auto& action) {
    const double rate = static_cast<double>(bytes) / seconds_of(action);
    fmt::print(
        "chunks, {} of {} MiB in {} MiB on {}: {:.2f} GB/s, {:.0f}% of the link's {:.2f} GB/s (target: "
        "80%){}\n",
        name, bytes >> 20, memory_limit >> 20, device.name(), rate / 1e9, 100 * rate / link_rate,
        link_rate / 1e9, caveat(device));
    record(json, {{"part", "chunks"},
                  {"algorithm", name},
                  {"device", device.name()},
                  {"is_cpu", device.info().is_cpu},
                  {"bytes", bytes},
                  {"bytes_per_s", rate},
                  {"link_bytes_per_s", link_rate},
                  {"share", rate / link_rate}});
  };
  measure("sum", profile.upload_bandwidth, [&] { return sf::stream<float>(input).on(device).sum(); });
  // As many bytes go each way at the same time, so the slower direction is the limit.
  measure("map", std::min(profile.upload_bandwidth, profile.download_bandwidth),
          [&] { map_on(device, input, [](auto x) { return (x * 2) + 1; }); });
}

}  // namespace bench
