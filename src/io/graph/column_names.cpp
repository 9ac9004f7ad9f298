#include "io/graph/column_names.hpp"

#include <array>

#include "base/fail.hpp"

namespace streamfuse::io {
namespace {

// Each list has the likeliest first.
constexpr std::string_view source_names = " source src from origin sender start u 1 ";
constexpr std::string_view target_names = " target tgt dst dest destination to receiver recipient end v 2 ";
constexpr std::string_view weight_names = " weight weights w wt cost length distance dist value ";
constexpr std::string_view other_names =
    " timestamp time ts date datetime unixtime unixts epoch year created createdat updated updatedat "
    "id edge index key row unnamed0 label name type kind ";

/// FromNodeId, source_id and node1 become from, source and 1.
std::string stem_of(std::string_view name) {
  std::string stem = simplified(name.substr(0, name.find_first_of("([", 1)));
  if (is_number(stem)) return "";
  for (const std::string_view filler : {"id", "node", "vertex"}) {
    if (stem.size() > filler.size() && stem.ends_with(filler)) stem.resize(stem.size() - filler.size());
    if (stem.size() > filler.size() && stem.starts_with(filler)) stem.erase(0, filler.size());
  }
  return stem;
}

std::size_t rank_in(std::string_view list, std::string_view name) {
  return list.find(' ' + stem_of(name) + ' ');
}
bool is_in(std::string_view list, std::string_view name) {
  return rank_in(list, name) != std::string_view::npos;
}

std::optional<std::size_t> best_in(std::string_view list, const Fields& names) {
  const auto best =
      std::ranges::min_element(names, {}, [&](std::string_view name) { return rank_in(list, name); });
  return best != names.end() && is_in(list, *best) ? std::optional(best - names.begin()) : std::nullopt;
}

bool is_known(std::string_view name) {
  return std::ranges::any_of(std::array{source_names, target_names, weight_names, other_names},
                             [&](std::string_view list) { return is_in(list, name); });
}

/// An end that no name gives is the first column that is left.
void assign_ends(const Fields& names, std::vector<Role>& roles) {
  const std::array ends{std::pair(Role::source, best_in(source_names, names)),
                        std::pair(Role::target, best_in(target_names, names))};
  for (const auto& [role, column] : ends) {
    if (column) roles[*column] = role;
  }
  const auto named = std::ranges::count_if(names, [](std::string_view name) { return !name.empty(); });
  for (const auto& [role, column] : ends) {
    if (column) continue;
    std::size_t left = 0;
    while (left < names.size() && (roles[left] != Role::ignored || names[left].empty())) ++left;
    if (left == names.size() || (named > 2 && is_known(names[left]))) {
      fail(ErrorKind::file,
           "the header does not say which columns are an edge's ends; name them source and target");
    }
    roles[left] = role;
  }
}

/// It is the column with a weight's name, or else the only one of numbers whose name says nothing else.
void assign_weight(const Fields& names, const Fields& row, std::vector<Role>& roles) {
  Fields left = names;
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (roles[column] != Role::ignored) left[column] = "";
  }
  if (const auto named = best_in(weight_names, left)) {
    roles[*named] = Role::weight;
    return;
  }
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (left[column].empty() || is_known(left[column])) continue;
    const bool holds_number = column < row.size() && is_number(row[column]);
    if (holds_number && std::ranges::count(roles, Role::weight) > 0) {
      fail(ErrorKind::file, "several columns could be the weights, {} among them; name one weight",
           shown(names[column]));
    }
    roles[column] = holds_number ? Role::weight : Role::label;
  }
}

}  // namespace

std::optional<Ends> named_ends(const Fields& names) {
  const auto source = best_in(source_names, names);
  const auto target = best_in(target_names, names);
  return source && target ? std::optional(Ends{*source, *target}) : std::nullopt;
}

std::vector<Role> roles_named(const Fields& names, const Fields& row) {
  std::vector roles(names.size(), Role::ignored);
  assign_ends(names, roles);
  assign_weight(names, row, roles);
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (roles[column] == Role::ignored || roles[column] == Role::label || !is_known(names[column])) continue;
    const auto is_same = [&](std::string_view name) { return simplified(name) == simplified(names[column]); };
    if (std::ranges::count_if(names, is_same) > 1) {
      fail(ErrorKind::file, "two columns are named {}", shown(names[column]));
    }
  }
  return roles;
}

}  // namespace streamfuse::io
