#include "page.hpp"

#include <fmt/format.h>

#include "charts.hpp"
#include "escape.hpp"
#include "page_files.hpp"
#include "predict.hpp"
#include "units.hpp"
#include "verdict.hpp"

namespace cli {

namespace {

/// One for the serial loop, each device and each profile, as each algorithm's rows are ordered.
std::vector<Series> list_series(const Findings& findings) {
  constexpr std::size_t colours = 6;
  std::vector<const sf::Profile*> profiles{nullptr};
  std::ranges::transform(findings.devices, std::back_inserter(profiles), profile_of);
  for (const sf::Profile& profile : findings.profiles) profiles.push_back(&profile);
  std::vector<Series> all;
  for (std::size_t index = 0; index < profiles.size(); ++index) {
    const Row& row = findings.rows[index];
    const std::string colour = index == 0 ? "serial" : fmt::format("colour{}", (index - 1) % colours);
    all.push_back({row, row.is_prediction ? colour + " predicted" : colour, profiles[index]});
  }
  return all;
}

/// The series with those of the rows that have times. An empty name stands for every algorithm.
std::vector<Series> fill(std::vector<Series> all, std::span<const Row> rows,
                         std::string_view algorithm = "") {
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const Row& row = rows[index];
    if (row.problem.empty() && (algorithm.empty() || row.algorithm == algorithm)) {
      all[index % all.size()].rows.push_back(row);
    }
  }
  for (Series& series : all) std::ranges::sort(series.rows, {}, &Row::size);
  return all;
}

std::string describe(const Series& series) {
  std::string name = series.first.label();
  if (series.style == "serial") return name + ": a plain loop on one core";
  if (series.profile == nullptr) return name;
  const sf::DeviceInfo& device = series.profile->device;
  return fmt::format("{}: {}{}", name, device.description,
                     device.is_cpu && device.name != "cpu" ? ". A CPU, not a GPU" : "");
}

/// With a line for each clause.
std::string verdict_box(std::string_view style, std::string text) {
  for (std::size_t end = text.find("); "); end != std::string::npos; end = text.find("); ", end)) {
    text[end + 2] = '\n';
  }
  return fmt::format(R"(<p class="verdict {}">{}</p>)", style, escape(text));
}

}  // namespace

std::string format_page(const Findings& findings) {
  const std::vector<Series> all = list_series(findings);
  std::vector<Row> every_size = findings.rows;
  std::ranges::copy(findings.smaller_rows, std::back_inserter(every_size));

  std::string verdicts = verdict_box("measured", verdict(findings.rows));
  if (!findings.profiles.empty()) {
    verdicts += verdict_box("predicted", predicted_verdict(findings.rows, findings.profile_file));
  }
  std::string devices;
  for (const Series& series : all) devices += keyed(series, describe(series));
  std::string algorithms;
  for (std::size_t start = 0; start < findings.rows.size(); start += all.size()) {
    const auto rows = std::span(findings.rows).subspan(start, all.size());
    const Row& serial = rows.front();
    algorithms += fmt::format(fmt::runtime(sf::embedded::algorithm), fmt::arg("name", serial.algorithm),
                              fmt::arg("scaling", scaling_chart(fill(all, every_size, serial.algorithm))),
                              fmt::arg("size", with_prefix(static_cast<double>(serial.size))),
                              fmt::arg("unit", serial.unit),
                              fmt::arg("serial", with_prefix(serial.total_ms() / 1e3, "s")),
                              // The serial loop has no copies, and its bar would often dwarf the others.
                              fmt::arg("bars", stacked_bars(rows.subspan(1))));
  }
  std::string rooflines;
  for (const Series& series : fill(all, findings.rows)) {
    if (series.profile != nullptr) rooflines += R"(<div class="card">)" + roofline_chart(series) + "</div>";
  }
  return fmt::format(fmt::runtime(sf::embedded::page), fmt::arg("style", sf::embedded::style),
                     fmt::arg("input", escape(findings.input.value_or("generated data"))),
                     fmt::arg("verdicts", verdicts), fmt::arg("devices", devices),
                     fmt::arg("algorithms", algorithms), fmt::arg("rooflines", rooflines),
                     fmt::arg("accuracy", accuracy_chart(fill(all, every_size))));
}

}  // namespace cli
