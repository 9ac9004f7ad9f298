#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace cli {

void list_devices(bool as_json, bool measures_again);

struct CompareOptions {
  std::vector<std::string> algorithms;
  std::vector<std::string> devices;
  std::optional<std::string> input;
  std::optional<std::string> output;
  std::optional<std::string> predict;
  std::optional<std::string> html;
  std::int64_t size = std::int64_t{1} << 22;
  std::optional<std::int64_t> source;
  bool is_undirected = false;
  bool as_json = false;
};

/// Returns whether every result passed its check.
bool compare(const CompareOptions& options);

}  // namespace cli
