// From a file's bytes to UTF-8.
#pragma once

#include <functional>
#include <span>
#include <string>

namespace streamfuse::io {

/// Fills the span, unless the bytes end first, and returns how many it gave.
using Source = std::function<std::size_t(std::span<char>)>;

/// The text of a file, which may be gzipped and may be UTF-16, without its byte-order mark.
Source open_text(const std::string& path);

}  // namespace streamfuse::io
