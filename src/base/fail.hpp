#pragma once

#include <fmt/core.h>

#include <streamfuse/error.hpp>
#include <utility>

namespace streamfuse {

/// A message gives the operation, the rule, the values and, where there is one, the remedy.
template <class... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Args...> message, Args&&... args) {
  throw Error(kind, fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace streamfuse
