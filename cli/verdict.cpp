#include "verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace cli {

namespace {

std::vector<Row> those(std::span<const Row> rows, const auto& is_wanted) {
  std::vector<Row> chosen;
  std::ranges::copy_if(rows, std::back_inserter(chosen), is_wanted);
  return chosen;
}

/// Among one algorithm's rows, on the CPU or off it. Null if there is none.
const Row* fastest(std::span<const Row> rows, const std::string& algorithm, bool is_cpu) {
  const Row* best = nullptr;
  for (const Row& row : rows) {
    if (row.algorithm != algorithm || row.is_cpu != is_cpu) continue;
    if (best == nullptr || row.total_ms() < best->total_ms()) best = &row;
  }
  return best;
}

bool has_gpu(std::span<const Row> rows) { return !std::ranges::all_of(rows, &Row::is_cpu); }

std::string verdict_without_gpu(std::span<const Row> rows) {
  std::vector<std::string> winners;
  for (const Row& row : rows) {
    if (&row != fastest(rows, row.algorithm, true)) continue;
    winners.push_back(row.device == serial_name
                          ? fmt::format("{} as a serial loop", row.algorithm)
                          : fmt::format("{} on {} ({:.1f}x)", row.algorithm, row.device, row.speed_up()));
  }
  return fmt::format("no GPU was measured; fastest are {}", fmt::join(winners, ", "));
}

std::string verdict_with_gpu(std::span<const Row> rows, std::string_view pay, std::string_view not_pay) {
  std::vector<std::string> pays;
  std::vector<std::string> pays_if_resident;
  std::vector<std::string> loses;
  for (const Row& gpu : rows) {
    if (&gpu != fastest(rows, gpu.algorithm, false)) continue;
    const double host_ms = fastest(rows, gpu.algorithm, true)->total_ms();
    const auto gain = [&](double ms) {
      return fmt::format("{} ({}, {:.1f}x)", gpu.algorithm, gpu.device, host_ms / ms);
    };
    // With no launch, as for an empty input, a prediction is 0.
    if (gpu.times.run == 0 || gpu.times.run >= host_ms) {
      loses.push_back(gpu.algorithm);
    } else if (gpu.total_ms() < host_ms) {
      pays.push_back(gain(gpu.total_ms()));
    } else {
      pays_if_resident.push_back(gain(gpu.times.run));
    }
  }
  std::vector<std::string> clauses;
  const auto add = [&](std::string_view verb, std::string_view condition,
                       const std::vector<std::string>& items) {
    if (!items.empty()) {
      clauses.push_back(fmt::format("{}{} for {}", verb, condition, fmt::join(items, ", ")));
    }
  };
  add(pay, ", copies counted,", pays);
  add(pay, " only if the data stays on it", pays_if_resident);
  add(not_pay, "", loses);
  return fmt::format("a GPU {}", fmt::join(clauses, "; "));
}

/// A clause for each device and kind of obstacle, which is a problem's text up to its figures.
void add_obstacles(std::span<const Row> rows, std::vector<std::string>& clauses) {
  std::map<std::string, std::vector<std::string>> algorithms;
  for (const Row& row : rows) {
    if (!row.is_prediction || row.problem.empty()) continue;
    algorithms[fmt::format("on {} {}", row.device, row.problem.substr(0, row.problem.find(':')))].push_back(
        row.algorithm);
  }
  for (const auto& [obstacle, names] : algorithms) {
    clauses.push_back(fmt::format("{} for {}", obstacle, fmt::join(names, ", ")));
  }
}

}  // namespace

std::string verdict(std::span<const Row> rows) {
  if (const auto failures = std::ranges::count_if(rows, &Row::failed); failures > 0) {
    return fmt::format("Verdict: none, since {} of these results failed the check.", failures);
  }
  const auto measured = those(rows, [](const Row& row) { return !row.is_prediction; });
  return fmt::format("Verdict: {}.", has_gpu(measured) ? verdict_with_gpu(measured, "pays", "does not pay")
                                                       : verdict_without_gpu(measured));
}

std::string predicted_verdict(std::span<const Row> rows, const std::string& file) {
  const auto rivals =
      those(rows, [](const Row& row) { return row.is_prediction ? row.problem.empty() : row.is_cpu; });
  std::vector<std::string> clauses;
  if (has_gpu(rivals)) {
    clauses.push_back("beside the best CPU there or here, " +
                      verdict_with_gpu(rivals, "would pay", "would not pay"));
  } else if (!has_gpu(those(rows, &Row::is_prediction))) {
    clauses.emplace_back("that machine has no GPU");
  }
  add_obstacles(rows, clauses);
  return fmt::format("Prediction for {}, not measured: {}.", file, fmt::join(clauses, "; "));
}

}  // namespace cli
