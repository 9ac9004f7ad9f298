#include "charts.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "break_even.hpp"
#include "escape.hpp"
#include "units.hpp"

namespace cli {

namespace {

std::string duration(double ms) { return with_prefix(ms / 1e3, "s"); }

std::string key_list(const std::string& items) { return R"(<ul class="keys">)" + items + "</ul>"; }

std::string tip(const Row& row) {
  return fmt::format("{} of {} on {}: {}", row.algorithm, row.size, row.label(), duration(row.total_ms()));
}

std::vector<Point> points_of(std::span<const Row> rows, const auto& place) {
  std::vector<Point> points;
  std::ranges::transform(rows, std::back_inserter(points), place);
  return points;
}

std::vector<Point> all_points(std::span<const Series> all, const auto& place) {
  std::vector<Point> points;
  for (const Series& series : all) std::ranges::transform(series.rows, std::back_inserter(points), place);
  return points;
}

void add_dots(Plot& plot, const Series& series, const auto& place) {
  for (const Row& row : series.rows) plot.dot(place(row), series.style, tip(row));
}

Point time_by_size(const Row& row) { return {static_cast<double>(row.size), row.total_ms() / 1e3}; }

/// The time to beat at a row's size: the serial loop's for the CPU, and else the best on a CPU.
Point rival_of(const Row& row, std::span<const Series> all) {
  double best_ms = row.serial_ms;
  for (const Series& series : all) {
    const bool counts = series.first.device == "cpu" && row.device != "cpu" &&
                        (row.is_prediction || !series.first.is_prediction);
    for (const Row& other : series.rows) {
      if (counts && other.size == row.size) best_ms = std::min(best_ms, other.total_ms());
    }
  }
  return {static_cast<double>(row.size), best_ms / 1e3};
}

/// Marks it on the plot, and returns it in words.
std::string mark_break_even(Plot& plot, const Series& series, std::span<const Series> all) {
  const auto own = points_of(series.rows, time_by_size);
  const auto point =
      break_even(own, points_of(series.rows, [&](const Row& row) { return rival_of(row, all); }));
  const std::string_view rival = series.first.device == "cpu" ? "serial" : "the CPU";
  const std::string name = series.first.label();
  if (!point) return fmt::format("{} trails {} at {}", name, rival, with_prefix(own.back().x));
  if (point->x == own.front().x) return fmt::format("{} beats {} at every size", name, rival);
  const std::string words = fmt::format("{} overtakes {} near {}", name, rival, with_prefix(point->x));
  plot.dot(*point, "break-even " + series.style, words, 7);
  return words;
}

std::string bar(const Row& row, double longest_ms) {
  const std::array<std::pair<std::string_view, double>, 3> parts{
      {{"upload", row.times.upload}, {"run", row.times.run}, {"download", row.times.download}}};
  std::string rectangles;
  double start = 0;
  for (const auto& [name, ms] : parts) {
    const double percent = longest_ms > 0 ? 100 * ms / longest_ms : 0;
    rectangles += fmt::format(
        R"(<rect class="{0}" x="{1:.2f}%" width="{2:.2f}%" height="100%"><title>{0}: {3}</title></rect>)",
        name, start, percent, duration(ms));
    start += percent;
  }
  const std::string words =
      row.times.run < 0.99 * row.total_ms()
          ? fmt::format("<p>upload {}, run {}, download {}</p>", duration(row.times.upload),
                        duration(row.times.run), duration(row.times.download))
          : "";
  return fmt::format(R"(<svg class="bar" aria-hidden="true">{}</svg>{})", rectangles, words);
}

}  // namespace

std::string keyed(const Series& series, std::string_view text) {
  return fmt::format(R"(<li><i class="key {}"></i><span>{}</span></li>)", series.style, escape(text));
}

std::string scaling_chart(std::span<const Series> all) {
  Plot plot({std::string(all.front().first.unit)}, {"time, with copies", "s"}, all_points(all, time_by_size));
  std::string notes;
  for (const Series& series : all) {
    plot.line(points_of(series.rows, time_by_size), series.style);
    add_dots(plot, series, time_by_size);
    const Row& first = series.first;
    const bool is_a_yardstick = first.device == serial_name || (first.device == "cpu" && first.is_prediction);
    notes += keyed(
        series, is_a_yardstick || series.rows.empty() ? first.label() : mark_break_even(plot, series, all));
  }
  return plot.svg("scaling", "Time against size for each device") + key_list(notes);
}

std::string stacked_bars(std::span<const Row> rows) {
  const double longest_ms = std::ranges::max(rows, {}, &Row::total_ms).total_ms();
  std::string items;
  for (const Row& row : rows) {
    const bool has_times = row.problem.empty();
    items += fmt::format(
        R"(<li class="{}"><span>{}</span><b>{}{}</b>{}</li>)", row.is_prediction ? "predicted" : "measured",
        escape(row.label()), row.is_prediction && has_times ? "~" : "",
        has_times ? duration(row.total_ms()) : "",
        has_times ? bar(row, longest_ms) : fmt::format("<p>No time, since {}.</p>", escape(row.problem)));
  }
  return fmt::format(R"(<ul class="bars">{}</ul>)", items);
}

std::string roofline_chart(const Series& series) {
  const auto reached = [](const Row& row) {
    return Point{row.intensity, 1e3 * row.operations / row.times.run};
  };
  const sf::Profile& profile = *series.profile;
  const double ridge = profile.compute_bound_intensity();
  std::vector<Point> extent = points_of(series.rows, reached);
  double least = ridge / 10;
  double most = ridge * 10;
  for (const Point point : extent) {
    if (point.x > 0) least = std::min(least, point.x);
    most = std::max(most, point.x);
  }
  const std::array roof{Point{least, least * profile.memory_bandwidth()},
                        Point{ridge, profile.arithmetic.float32}, Point{most, profile.arithmetic.float32}};
  std::ranges::copy(roof, std::back_inserter(extent));

  Plot plot({"operations for each byte"}, {"operations each second"}, extent);
  plot.line(roof, series.style);
  add_dots(plot, series, reached);
  for (const Row& row : series.rows) plot.label(reached(row), row.algorithm);
  return plot.svg("roofline",
                  "The device's limits of memory and arithmetic, and what the algorithms reached") +
         key_list(
             keyed(series, fmt::format("{} is compute-bound above {:.1f}", series.first.label(), ridge)));
}

std::string accuracy_chart(std::span<const Series> all) {
  const auto place = [](const Row& row) {
    return Point{row.total_ms() / 1e3,
                 row.predicted && !row.is_prediction ? row.predicted->total() / 1e3 : 0};
  };
  std::vector<Point> diagonal;
  for (const Point point : all_points(all, place)) {
    if (point.y > 0) diagonal.insert(diagonal.end(), {{point.x, point.x}, {point.y, point.y}});
  }
  Plot plot({"measured", "s"}, {"predicted", "s"}, diagonal);
  if (!diagonal.empty()) {
    const auto [least, most] = std::ranges::minmax(diagonal, {}, &Point::x);
    plot.line(std::array{least, most}, "diagonal");
  }
  std::string notes;
  for (const Series& series : all) {
    add_dots(plot, series, place);
    std::vector<double> errors;
    for (const Point point : points_of(series.rows, place)) {
      if (point.y > 0) errors.push_back(std::abs((point.y / point.x) - 1));
    }
    if (errors.empty()) continue;
    notes += keyed(
        series, fmt::format("{} has a median error of {:.0f}%", series.first.label(), 100 * median(errors)));
  }
  return plot.svg("accuracy", "Predicted against measured time") + key_list(notes);
}

}  // namespace cli
