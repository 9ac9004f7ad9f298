#include "linalg/subscripts.hpp"

#include <algorithm>
#include <map>

#include "base/fail.hpp"

namespace streamfuse::linalg {
namespace {

constexpr std::string_view dots = "...";

bool is_letter(char symbol) { return (symbol >= 'a' && symbol <= 'z') || (symbol >= 'A' && symbol <= 'Z'); }

/// The subscripts of one array.
struct Term {
  explicit Term(std::string_view text) {
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (is_letter(text[at])) {
        letters.push_back(text[at]);
      } else if (text.substr(at).starts_with(dots) && !has_ellipsis) {
        has_ellipsis = true;
        before_ellipsis = std::ssize(letters);
        at += dots.size() - 1;
      } else if (text[at] != ' ') {
        fail(ErrorKind::value, "einsum: an array's subscripts are letters and at most one '...', not '{}'",
             text);
      }
    }
  }

  Labels labels(int ellipsis_rank) const {
    Labels all = letters;
    for (int label = -1; label >= -ellipsis_rank; --label) all.insert(all.begin() + before_ellipsis, label);
    return all;
  }

  Labels letters;
  bool has_ellipsis = false;
  std::ptrdiff_t before_ellipsis = 0;
};

std::vector<std::string_view> split_at_commas(std::string_view text) {
  std::vector<std::string_view> pieces;
  for (std::size_t comma = text.find(','); comma != std::string_view::npos; comma = text.find(',')) {
    pieces.push_back(text.substr(0, comma));
    text.remove_prefix(comma + 1);
  }
  pieces.push_back(text);
  return pieces;
}

/// The axes of the ellipsis, and then the letters that are used once, in order.
Labels implicit_output(const std::map<int, int>& uses) {
  Labels output;
  for (const auto& [label, count] : uses) {
    if (label < 0 || count == 1) output.push_back(label);
  }
  return output;
}

Labels explicit_output(std::string_view text, const std::map<int, int>& uses) {
  const Term term(text);
  const int ellipsis_rank = uses.empty() ? 0 : std::max(0, -uses.begin()->first);
  if (ellipsis_rank > 0 && !term.has_ellipsis) {
    fail(ErrorKind::value, "einsum: the output '{}' needs a '...', since the inputs' stands for {} axes",
         text, ellipsis_rank);
  }
  for (const int letter : term.letters) {
    if (!uses.contains(letter)) {
      fail(ErrorKind::value, "einsum: the output has {}, which no input has", describe_label(letter));
    }
    if (std::ranges::count(term.letters, letter) > 1) {
      fail(ErrorKind::value, "einsum: the output has {} more than once", describe_label(letter));
    }
  }
  return term.labels(ellipsis_rank);
}

}  // namespace

Subscripts parse_subscripts(std::string_view text, const std::vector<Array>& operands) {
  const std::size_t arrow = text.find("->");
  const std::vector<std::string_view> pieces = split_at_commas(text.substr(0, arrow));
  if (pieces.size() != operands.size()) {
    fail(ErrorKind::value, "einsum: '{}' is for {} arrays, but there are {}", text, pieces.size(),
         operands.size());
  }
  Subscripts subscripts;
  std::map<int, int> uses;
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    const Term term(pieces[index]);
    const std::ptrdiff_t unnamed = operands[index].ndim() - std::ssize(term.letters);
    if (unnamed < 0 || (unnamed > 0 && !term.has_ellipsis)) {
      fail(ErrorKind::value, "einsum: '{}' names {} axes, but array {} has {}", pieces[index],
           term.letters.size(), index, operands[index].ndim());
    }
    for (const int label : subscripts.inputs.emplace_back(term.labels(unnamed))) ++uses[label];
  }
  subscripts.output =
      arrow == std::string_view::npos ? implicit_output(uses) : explicit_output(text.substr(arrow + 2), uses);
  return subscripts;
}

std::string describe_label(int label) {
  return label < 0 ? fmt::format("axis {} of '...'", label) : fmt::format("'{}'", static_cast<char>(label));
}

}  // namespace streamfuse::linalg
