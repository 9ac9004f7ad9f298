// Matching an array's run-time dtype with the C++ type that a user reads it as.
#include <algorithm>
#include <deque>
#include <map>
#include <streamfuse/array.hpp>

#include "base/fail.hpp"
#include "stream/dense.hpp"

namespace streamfuse::detail {

namespace {

/// Tuples and std::arrays have no names of their own, and begin with these.
bool is_positional(const DType& dtype) {
  const std::string& first = dtype.fields().front().name;
  const bool is_tuple = first == "f0" || first.starts_with("f0.") || first.starts_with("f0[");
  return is_tuple || first.empty() || first.starts_with('[');
}

/// Without subscripts, so that a 4x4 member matches one of 16.
std::string stem(std::string name) {
  for (std::size_t open = name.find('['); open != std::string::npos; open = name.find('[', open)) {
    const std::size_t close = name.find(']', open);
    name.erase(open, close == std::string::npos ? close : close - open + 1);
  }
  return name;
}

/// Empty if a name is missing, or has a different number of fields.
std::vector<Field> match_by_name(const DType& stored, const DType& wanted) {
  std::map<std::string, std::deque<Field>> by_stem;
  for (const Field& field : stored.fields()) by_stem[stem(field.name)].push_back(field);
  std::vector<Field> matched;
  for (const Field& field : wanted.fields()) {
    auto& candidates = by_stem[stem(field.name)];
    if (candidates.empty()) return {};
    matched.push_back(candidates.front());
    candidates.pop_front();
  }
  const auto has_more = [&](const Field& field) { return !by_stem[stem(field.name)].empty(); };
  return std::ranges::any_of(wanted.fields(), has_more) ? std::vector<Field>() : matched;
}

}  // namespace

DType view_as(const DType& stored, const DType& wanted) {
  if (stored == wanted) return stored;
  std::vector<Field> matched;
  if (stored.is_record() && wanted.is_record()) {
    matched = match_by_name(stored, wanted);
    const bool in_order = is_positional(wanted) || (matched.empty() && is_positional(stored));
    if (in_order) matched.assign(stored.fields().begin(), stored.fields().end());
  }
  if (!std::ranges::equal(matched, wanted.fields(), {}, &Field::type, &Field::type)) {
    fail(ErrorKind::type,
         "the elements are {}, and cannot be read as {}; convert them with sf::astype, or with sf::cast in a "
         "kernel",
         stored.name(), wanted.name());
  }
  return {std::move(matched), stored.itemsize()};
}

}  // namespace streamfuse::detail
