#include "report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace cli {

namespace {

constexpr std::string_view columns = "  {:<{}}{:>10}{:>10}{:>10}{:>10}{:>10}{:>11}{:>8}{:>10}  {:<8}{}";

std::string milliseconds(double value) { return fmt::format("{:.{}f}", value, value < 10 ? 3 : 1); }

std::string measured_line(const Row& row, std::size_t width) {
  return fmt::format(columns, row.label(), width, milliseconds(row.first_ms), milliseconds(row.times.upload),
                     milliseconds(row.times.run), milliseconds(row.times.download),
                     milliseconds(row.total_ms()), row.predicted ? milliseconds(row.predicted->total()) : "-",
                     fmt::format("{:.1f}", row.gigabytes_per_second()),
                     fmt::format("{:.2f}x", row.speed_up()), row.checked ? "ok" : "FAILED", row.result);
}

std::string predicted_line(const Row& row, std::size_t width) {
  if (!row.predicted) return fmt::format("  {:<{}}  {}", row.label(), width, row.problem);
  const auto about = [](double value) { return '~' + milliseconds(value); };
  return fmt::format(columns, row.label(), width, "-", about(row.times.upload), about(row.times.run),
                     about(row.times.download), "-", about(row.total_ms()), "-",
                     fmt::format("~{:.2f}x", row.speed_up()), "-", "not run");
}

nlohmann::ordered_json to_json(const Row& row) {
  const auto known_if = [](bool is_known, const auto& value) {
    return is_known ? nlohmann::ordered_json(value) : nlohmann::ordered_json();
  };
  const auto measured = [&](const auto& value) { return known_if(!row.is_prediction, value); };
  const auto modelled = [&](double value) { return known_if(row.predicted.has_value(), value); };
  const Times predicted = row.predicted.value_or(Times());
  nlohmann::ordered_json json{{"algorithm", row.algorithm},
                              {"device", row.device},
                              {"is_cpu", row.is_cpu},
                              {"is_prediction", row.is_prediction},
                              {"size", row.size},
                              {"first_ms", measured(row.first_ms)},
                              {"upload_ms", measured(row.times.upload)},
                              {"run_ms", measured(row.times.run)},
                              {"download_ms", measured(row.times.download)},
                              {"total_ms", measured(row.total_ms())},
                              {"predicted_upload_ms", modelled(predicted.upload)},
                              {"predicted_run_ms", modelled(predicted.run)},
                              {"predicted_download_ms", modelled(predicted.download)},
                              {"predicted_total_ms", modelled(predicted.total())},
                              {"gb_per_s", measured(row.gigabytes_per_second())},
                              {"speed_up", measured(row.speed_up())},
                              {"checked", row.checked},
                              {"result", measured(row.result)}};
  if (!row.problem.empty()) json["problem"] = row.problem;
  return json;
}

}  // namespace

std::string format_table(std::span<const Row> rows) {
  std::size_t width = 0;
  for (const Row& row : rows) width = std::max(width, row.label().size());
  const auto starts_a_table = [](const Row& row) { return row.device == serial_name && !row.is_prediction; };
  std::string text;
  for (const Row& row : rows) {
    if (starts_a_table(row)) {
      text += fmt::format("{} of {} {} (times in ms)\n", row.algorithm, row.size, row.unit);
      text += fmt::format(columns, "device", width, "first", "upload", "run", "download", "total",
                          "predicted", "GB/s", "speed-up", "check", "result\n");
    }
    text += (row.is_prediction ? predicted_line(row, width) : measured_line(row, width)) + '\n';
    if (&row == &rows.back() || starts_a_table(*(&row + 1))) text += '\n';
  }
  return text;
}

std::string format_json(std::span<const Row> rows) {
  auto list = nlohmann::ordered_json::array();
  for (const Row& row : rows) list.push_back(to_json(row));
  return list.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace cli
