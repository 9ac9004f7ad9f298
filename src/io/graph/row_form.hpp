#pragma once

#include <algorithm>

#include "io/text/fields.hpp"

namespace streamfuse::io {

enum class Role : std::uint8_t {
  source,
  target,
  weight,
  ignored,
  label,  ///< Ignored because it is not a number, so it must never be one.
  empty,
  arc,  ///< The letter a, in a DIMACS file, where a line that starts with c is a comment.
};

/// What every row of a file looks like.
struct RowForm {
  bool has(Role role) const { return std::ranges::count(roles, role) > 0; }

  std::vector<Role> roles;
  /// The line that settled the roles.
  std::int64_t line = 0;
  char separator = blanks;
  std::int64_t least_id = 0;
  std::int64_t largest_id = INT64_MAX - 1;
  bool has_only_integers = false;
  /// It comes again where files were joined.
  std::string header{};
};

}  // namespace streamfuse::io
