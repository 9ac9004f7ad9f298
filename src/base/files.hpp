#pragma once

#include <sys/types.h>

#include <filesystem>
#include <initializer_list>
#include <string_view>

namespace streamfuse {

/// Writes the pieces beside `path` and renames the result over it, so that no reader ever sees half
/// a file. `mode` is for a new file: one that is replaced keeps its own.
void write_atomically(const std::filesystem::path& path, std::initializer_list<std::string_view> pieces,
                      mode_t mode);

}  // namespace streamfuse
