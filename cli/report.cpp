#include "report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace cli {

namespace {

std::string label(const Row& row) {
  return row.is_cpu && row.device.starts_with("opencl") ? row.device + " (CPU)" : row.device;
}

std::string milliseconds(double value) { return fmt::format("{:.{}f}", value, value < 10 ? 3 : 1); }

/// Among one algorithm's rows, on the CPU or off it. Null if there is none.
const Row* fastest(std::span<const Row> rows, const std::string& algorithm, bool is_cpu) {
  const Row* best = nullptr;
  for (const Row& row : rows) {
    if (row.algorithm != algorithm || row.is_cpu != is_cpu) continue;
    if (best == nullptr || row.total_ms() < best->total_ms()) best = &row;
  }
  return best;
}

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

std::string verdict_with_gpu(std::span<const Row> rows) {
  std::vector<std::string> pays;
  std::vector<std::string> pays_if_resident;
  std::vector<std::string> loses;
  for (const Row& gpu : rows) {
    if (&gpu != fastest(rows, gpu.algorithm, false)) continue;
    const double host_ms = fastest(rows, gpu.algorithm, true)->total_ms();
    const auto gain = [&](double ms) {
      return fmt::format("{} ({}, {:.1f}x)", gpu.algorithm, gpu.device, host_ms / ms);
    };
    if (gpu.total_ms() < host_ms) {
      pays.push_back(gain(gpu.total_ms()));
    } else if (gpu.run_ms < host_ms) {
      pays_if_resident.push_back(gain(gpu.run_ms));
    } else {
      loses.push_back(gpu.algorithm);
    }
  }
  std::vector<std::string> clauses;
  const auto add = [&](std::string_view opening, const std::vector<std::string>& items) {
    if (!items.empty()) clauses.push_back(fmt::format("{} {}", opening, fmt::join(items, ", ")));
  };
  add("pays, copies counted, for", pays);
  add("pays only if the data stays on it for", pays_if_resident);
  add("does not pay for", loses);
  return fmt::format("a GPU {}", fmt::join(clauses, "; "));
}

}  // namespace

std::string format_table(std::span<const Row> rows) {
  constexpr std::string_view columns = "  {:<16}{:>10}{:>10}{:>10}{:>10}{:>10}{:>8}{:>10}  {:<8}{}\n";
  std::string text;
  for (const Row& row : rows) {
    if (row.device == serial_name) {
      text += fmt::format("{} of {} elements (times in ms)\n", row.algorithm, row.size);
      text += fmt::format(columns, "device", "first", "upload", "run", "download", "total", "GB/s",
                          "speed-up", "check", "result");
    }
    text += fmt::format(columns, label(row), milliseconds(row.first_ms), milliseconds(row.upload_ms),
                        milliseconds(row.run_ms), milliseconds(row.download_ms), milliseconds(row.total_ms()),
                        fmt::format("{:.1f}", row.gigabytes_per_second()),
                        fmt::format("{:.2f}x", row.speed_up()), row.checked ? "ok" : "FAILED", row.result);
    if (&row == &rows.back() || (&row + 1)->device == serial_name) text += '\n';
  }
  return text;
}

std::string format_json(std::span<const Row> rows) {
  auto list = nlohmann::ordered_json::array();
  for (const Row& row : rows) {
    list.push_back({{"algorithm", row.algorithm},
                    {"device", row.device},
                    {"is_cpu", row.is_cpu},
                    {"size", row.size},
                    {"first_ms", row.first_ms},
                    {"upload_ms", row.upload_ms},
                    {"run_ms", row.run_ms},
                    {"download_ms", row.download_ms},
                    {"total_ms", row.total_ms()},
                    {"gb_per_s", row.gigabytes_per_second()},
                    {"speed_up", row.speed_up()},
                    {"checked", row.checked},
                    {"result", row.result}});
    if (!row.checked) list.back()["problem"] = row.problem;
  }
  return list.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

std::string verdict(std::span<const Row> rows) {
  const auto failures = std::ranges::count(rows, false, &Row::checked);
  if (failures > 0) {
    return fmt::format("Verdict: none, since {} of these results failed the check.", failures);
  }
  const bool has_gpu = std::ranges::count(rows, false, &Row::is_cpu) > 0;
  return fmt::format("Verdict: {}.", has_gpu ? verdict_with_gpu(rows) : verdict_without_gpu(rows));
}

}  // namespace cli
