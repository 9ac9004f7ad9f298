// A text file as lines, and as blocks of lines for threads to share.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/fail.hpp"
#include "io/text/decoding.hpp"

namespace streamfuse::io {

/// Small enough to stay in cache between being read and parsed. No line may be longer.
inline constexpr std::size_t block_bytes = 256 << 10;

inline constexpr std::size_t most_head_bytes = 1 << 20;

struct Line {
  std::int64_t number = 0;
  std::string text;
};

class TextFile {
 public:
  explicit TextFile(const std::string& path) : source_(open_text(path)) {}

  /// The next line, which stays the next until it is skipped. This is the slow way, for a file's head: it
  /// gives none
  /// once that has passed its limit.
  std::optional<Line> peek();
  void skip();
  bool is_head_too_long() const { return bytes_skipped_ > most_head_bytes; }
  std::int64_t lines_skipped() const { return lines_skipped_; }

  /// The next lines, held in `room`; none at the end. Only one that is too long lacks its line end, and
  /// then a zero byte follows it.
  std::string_view next_block(std::string& room);

 private:
  Source source_;
  std::string room_;
  std::string_view unread_;  ///< In `room_`.
  std::string unfinished_;   ///< The start of the line after the last block.
  std::int64_t lines_skipped_ = 0;
  std::size_t bytes_skipped_ = 0;
};

/// The length of the LF, CRLF or CR here, or 0.
inline int line_end_at(const char* at) {
  if (*at == '\r') return at[1] == '\n' ? 2 : 1;
  return *at == '\n' ? 1 : 0;
}

/// Removes a block's first line, and returns it without its end.
std::string_view take_line(std::string_view& block);

auto about_line(std::int64_t number, const auto& action) {
  try {
    return action();
  } catch (const Error& error) {
    fail(error.kind(), "line {}: {}", number, error.what());
  }
}

}  // namespace streamfuse::io
