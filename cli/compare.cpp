#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <stdexcept>

#include "base/files.hpp"
#include "commands.hpp"
#include "page/page.hpp"
#include "progress.hpp"
#include "report.hpp"
#include "suite.hpp"
#include "verdict.hpp"

namespace cli {

namespace {

std::vector<sf::Device> choose_devices(const CompareOptions& options) {
  std::vector<sf::Device> chosen;
  for (const std::string& name : options.devices) add_once(chosen, sf::Device(name));
  if (!chosen.empty()) return chosen;
  if (!sf::default_device().is_auto()) return {sf::default_device()};
  for (const sf::DeviceInfo& device : sf::devices()) chosen.emplace_back(device.name);
  return chosen;
}

/// Better found now than after all the measuring.
void check_folder_of(const std::string& path) {
  const auto folder = std::filesystem::path(path).parent_path();
  if (folder.empty() || std::filesystem::is_directory(folder)) return;
  throw std::runtime_error(fmt::format("cannot write '{}': there is no folder '{}'", path, folder.string()));
}

/// The whole size first, so that its first call is the one that compiles.
std::vector<std::int64_t> choose_sizes(std::int64_t whole, bool sweeps) {
  std::vector sizes{whole};
  while (sweeps && sizes.back() >= 256) sizes.push_back(sizes.back() / 4);
  return sizes;
}

/// Writes the files if every result passed its check, and returns whether they did.
bool report(const CompareOptions& options, const Suite& suite, const Findings& findings,
            const sf::Array& result) {
  std::vector<Row> failures;
  std::ranges::copy_if(findings.rows, std::back_inserter(failures), &Row::failed);
  std::ranges::copy_if(findings.smaller_rows, std::back_inserter(failures), &Row::failed);
  if (failures.empty() && options.html) sf::write_atomically(*options.html, {format_page(findings)}, 0666);
  if (failures.empty() && options.output) suite.save(*options.output, result);

  if (options.as_json) {
    fmt::print("{}", format_json(findings.rows));
  } else {
    fmt::print("{}{}\n", format_table(findings.rows), verdict(failures.empty() ? findings.rows : failures));
    if (failures.empty() && options.predict) {
      fmt::print("{}\n", predicted_verdict(findings.rows, *options.predict));
    }
  }
  for (const Row& row : failures) {
    fmt::print(stderr, "streamfuse: {} on {} failed, with {} {}: {}\n", row.algorithm, row.device, row.size,
               row.unit, row.problem);
  }
  return failures.empty();
}

}  // namespace

bool compare(const CompareOptions& options) {
  const auto devices = choose_devices(options);
  if (options.html) check_folder_of(*options.html);
  if (options.output) check_folder_of(*options.output);
  const auto suite = open_suite(options);
  const auto chosen = suite->algorithms();
  if (options.output && chosen.size() != 1) {
    throw std::runtime_error("--output holds one result, so name exactly one algorithm");
  }
  const auto sizes = choose_sizes(suite->whole_size(), options.html.has_value());

  Findings findings{.input = options.input, .devices = devices, .profile_file = options.predict.value_or("")};
  if (options.predict) findings.profiles = sf::load_profiles(*options.predict);
  sf::Array first_result;
  {
    Progress progress(chosen.size() * sizes.size() * (1 + devices.size()));
    for (std::size_t algorithm = 0; algorithm < chosen.size(); ++algorithm) {
      for (const std::int64_t size : sizes) {
        progress.begin_step(chosen[algorithm], serial_name);
        const auto runner = suite->prepare(algorithm, size);
        Trial trial(*runner);
        const bool is_whole = size == sizes.front();
        std::vector<Row>& rows = is_whole ? findings.rows : findings.smaller_rows;
        rows.push_back(trial.serial());
        for (const sf::Device device : devices) {
          progress.begin_step(chosen[algorithm], device.name());
          rows.push_back(trial.run_on(device));
          if (options.output && is_whole && device == devices.front()) first_result = runner->result();
        }
        std::ranges::move(trial.predict_for(findings.profiles), std::back_inserter(rows));
      }
    }
  }
  return report(options, *suite, findings, first_result);
}

}  // namespace cli
