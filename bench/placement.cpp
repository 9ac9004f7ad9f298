// How well the cost model predicts, and how well "auto", splits and chunks use the devices.
#include "placement.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <fstream>

namespace {

namespace sf = streamfuse;

constexpr const char* limit_variable = "STREAMFUSE_MEMORY_LIMIT";

struct Options {
  std::vector<std::string> algorithms;
  /// Calibration uses powers of two.
  std::vector<std::int64_t> sizes{100, 1000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000};
  std::vector<std::string> devices;
  std::vector<std::string> parts;
  std::string json = "/dev/null";
};

bool is_chosen(const std::vector<std::string>& names, std::string_view name) {
  return names.empty() || std::ranges::count(names, name) > 0;
}

/// Those beside the CPU that a part runs on. Unless it is named, it leaves out those that are not GPUs.
std::vector<sf::Device> coprocessors(std::vector<sf::Device> devices, const Options& options,
                                     std::string_view part) {
  std::erase_if(devices, [&](sf::Device device) {
    return device.name() == "cpu" || !is_chosen(options.parts, part) ||
           (options.parts.empty() && device.info().is_cpu);
  });
  return devices;
}

void measure(const Options& options, char** argv) {
  std::vector<const workloads::Workload*> algorithms;
  std::ranges::copy_if(workloads::all(), std::back_inserter(algorithms),
                       [&](const auto* workload) { return is_chosen(options.algorithms, workload->name); });
  std::vector<sf::Device> devices(options.devices.begin(), options.devices.end());
  if (devices.empty()) {
    for (const sf::DeviceInfo& device : sf::devices()) devices.emplace_back(device.name);
  }
  // Now, since measuring would disturb a case. It throws for what is not a single device.
  for (const sf::Device device : devices) sf::profile(device);
  std::ofstream json(options.json, std::ios::app);
  if (!json) throw std::system_error(errno, std::generic_category(), options.json);

  const auto chunked = coprocessors(devices, options, "chunks");
  if (const char* limit = std::getenv(limit_variable)) {
    for (const sf::Device device : chunked) bench::measure_chunks(device, std::stoll(limit), json);
    return;
  }
  if (is_chosen(options.parts, "cases")) bench::measure_cases(algorithms, options.sizes, devices, json);
  for (const sf::Device device : coprocessors(devices, options, "split")) bench::measure_split(device, json);
  if (chunked.empty()) return;
  // The library reads its settings once, so a limit needs a new process.
  setenv(limit_variable, std::to_string(128 << 20).c_str(), 1);
  execv("/proc/self/exe", argv);
  throw std::system_error(errno, std::generic_category(), "cannot start again with a memory limit");
}

int run(int argc, char** argv) {
  std::vector<std::string> names;
  for (const auto* workload : workloads::all()) names.emplace_back(workload->name);
  Options options;
  CLI::App app("Times the cost model's predictions, auto, a split, and chunks");
  app.option_defaults()->delimiter(',');
  app.add_option("algorithm", options.algorithms, "By default, all")->check(CLI::IsMember(names));
  app.add_option("--size", options.sizes, "By default, 10^2 to 10^8")
      ->check(CLI::PositiveNumber)
      ->allow_extra_args(false);
  app.add_option("--device", options.devices, "By default, all")->allow_extra_args(false);
  app.add_option("--part", options.parts, "By default, cases, and with a GPU the others too")
      ->check(CLI::IsMember({"cases", "split", "chunks"}))
      ->allow_extra_args(false);
  app.add_option("--json", options.json, "Append a line for each result to this file")->delimiter('\0');
  app.footer("If STREAMFUSE_MEMORY_LIMIT is set, only chunks are measured. Otherwise they get 128 MiB.");
  CLI11_PARSE(app, argc, argv);
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  measure(options, argv);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench_placement: %s\n", error.what());
    return 1;
  }
}
