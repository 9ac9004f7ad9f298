#include "io/text/lines.hpp"

#include <algorithm>

namespace streamfuse::io {

std::optional<Line> TextFile::peek() {
  if (unread_.empty()) unread_ = next_block(room_);
  if (unread_.empty() || is_head_too_long()) return std::nullopt;
  std::string_view rest = unread_;
  const std::int64_t number = lines_skipped_ + 1;
  return Line{number, std::string(about_line(number, [&] { return take_line(rest); }))};
}

void TextFile::skip() {
  bytes_skipped_ += take_line(unread_).size() + 1;
  ++lines_skipped_;
}

std::string_view TextFile::next_block(std::string& room) {
  if (!unread_.empty()) return std::exchange(unread_, {});
  room.resize(block_bytes);
  std::size_t size = unfinished_.copy(room.data(), block_bytes);
  size += source_(std::span(room).subspan(size));
  unfinished_.clear();
  if (size < block_bytes) {
    room.resize(size);
    if (size > 0 && room.back() != '\n') room += '\n';
    return room;
  }
  // A CR at the very end may be half of a CRLF.
  const std::size_t last = room.find_last_of("\r\n", room.back() == '\r' ? size - 2 : size);
  if (last == std::string::npos) {
    room.pop_back();
    return room;
  }
  unfinished_.assign(room, last + 1);
  return std::string_view(room).substr(0, last + 1);
}

std::string_view take_line(std::string_view& block) {
  const auto* end = std::ranges::find_if(block, [](char c) { return c == '\n' || c == '\r'; });
  if (end == block.end()) fail(ErrorKind::file, "it is longer than the limit of {} KiB", block_bytes >> 10);
  const std::string_view line(block.begin(), end);
  block.remove_prefix(line.size() + line_end_at(end));
  return line;
}

}  // namespace streamfuse::io
