// What the names in an edge list's header mean.
#pragma once

#include "io/graph/row_form.hpp"

namespace streamfuse::io {

struct Ends {
  std::size_t source;
  std::size_t target;
};
/// Their columns, if the names say both.
std::optional<Ends> named_ends(const Fields& names);

/// The first row tells numbers from labels. Throws if the names are ambiguous.
std::vector<Role> roles_named(const Fields& names, const Fields& row);

}  // namespace streamfuse::io
