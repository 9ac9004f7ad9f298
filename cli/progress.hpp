#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <string_view>

namespace cli {

/// A bar on standard error, if that is a terminal. It erases itself at the end.
class Progress {
 public:
  explicit Progress(std::size_t steps) : steps_(steps) {}
  ~Progress() {
    if (is_shown_) std::fputs(erase_line, stderr);
  }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void begin_step(std::string_view algorithm, std::string_view device) {
    constexpr std::size_t width = 30;
    const std::size_t filled = width * done_++ / steps_;
    if (!is_shown_) return;
    fmt::print(stderr, "{}[{:#<{}}{:.<{}}] {}: {}", erase_line, "", filled, "", width - filled, algorithm,
               device);
  }

 private:
  static constexpr const char* erase_line = "\r\033[K";

  std::size_t steps_;
  std::size_t done_ = 0;
  bool is_shown_ = isatty(STDERR_FILENO) != 0;
};

}  // namespace cli
