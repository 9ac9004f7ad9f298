// The page's charts, as HTML.
#pragma once

#include "measure.hpp"

namespace cli {

/// One device, measured here or predicted for another machine.
struct Series {
  Row first;                   ///< For its name and kind.
  std::string style;           ///< CSS classes.
  const sf::Profile* profile;  ///< Null if it has none.
  std::vector<Row> rows{};     ///< Those that have times, by rising size.
};

/// An item of a list: the text, after a sample of the series' line.
std::string keyed(const Series& series, std::string_view text);

/// Time against size for one algorithm, and where each device breaks even.
std::string scaling_chart(std::span<const Series> all);
/// Upload, run and download, for one algorithm at one size.
std::string stacked_bars(std::span<const Row> rows);

/// The limits in a device's profile, and what it reached in its rows.
std::string roofline_chart(const Series& series);
/// Predicted against measured time.
std::string accuracy_chart(std::span<const Series> all);

}  // namespace cli
