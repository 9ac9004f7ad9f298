// The report of `compare --html`: one page, with no script, that fetches nothing.
#pragma once

#include "measure.hpp"

namespace cli {

struct Findings {
  std::optional<std::string> input{};  ///< The file's name, unless the data was generated.
  std::vector<sf::Device> devices{};
  std::string profile_file{};
  std::vector<sf::Profile> profiles{};  ///< Of the other machine.
  std::vector<Row> rows{};              ///< At the whole size. Each algorithm's begin with the serial loop.
  std::vector<Row> smaller_rows{};
};

/// Every measured row must have passed its check.
std::string format_page(const Findings& findings);

}  // namespace cli
