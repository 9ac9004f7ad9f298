#include "io/graph/plain_rows.hpp"

#include <fast_float/fast_float.h>

#include <bit>
#include <charconv>

#include "io/text/lines.hpp"

namespace streamfuse::io {
namespace {

/// Each of its steps moves past what it expects, or returns false.
struct Cursor {
  bool gap() {
    if (*at != separator && (separator != blanks || *at != '\t')) return false;
    ++at;
    spaces();
    return true;
  }

  void spaces() {
    while (*at == ' ') ++at;
  }

  /// A loop over the digits would mispredict its end, so short numbers are taken as one word.
  bool number(std::int64_t& value) {
    constexpr std::uint64_t each_byte = 0x0101010101010101;
    if (end - at > 8) {
      const std::uint64_t word = fast_float::read_u64(at);
      const std::uint64_t digits = word ^ ('0' * each_byte);
      const int count =
          std::countr_zero(((digits + ((128 - 10) * each_byte)) | digits) & (128 * each_byte)) / 8;
      if (count == 0) return false;
      if (count < 8 || !is_digit(at[8])) {
        value = fast_float::parse_eight_digits_unrolled((digits << (64 - (8 * count))) | ('0' * each_byte));
        at += count;
        return true;
      }
    }
    const auto [past, error] = std::from_chars(at, end, value);
    at = past;
    return error == std::errc() && value >= 0;
  }

  bool number(double& value) {
    const auto [past, error] = fast_float::from_chars(at, end, value);
    at = past;
    return error == std::errc() && std::abs(value) < exact_limit;
  }

  bool line_end() {
    while (*at != '\n' && (is_blank(*at) || *at == separator)) ++at;
    const int length = line_end_at(at);
    at += length;
    return length > 0;
  }

  const char* at;
  const char* end;
  char separator;
};

template <class Weight>
struct Row {
  bool read_field(Cursor& cursor, Role role) {
    if (role == Role::source) return cursor.number(source);
    if (role == Role::target) return cursor.number(target);
    if (role == Role::weight) return cursor.number(weight);
    if (role == Role::arc) return *cursor.at++ == 'a';
    std::int64_t unused = 0;
    return role == Role::ignored && cursor.number(unused);
  }

  std::int64_t source;
  std::int64_t target;
  Weight weight{};
};

template <class Weight, class Read>
[[gnu::flatten]] std::int64_t take_rows(std::string_view& block, const RowForm& form, EdgeColumns& columns,
                                        const Read& read) {
  const bool has_ids = form.has(Role::source);
  const bool has_weights = form.has(Role::weight);
  const std::int64_t least = form.least_id;
  const std::int64_t largest = form.largest_id;
  Cursor cursor{block.begin(), block.end(), form.separator};
  for (std::int64_t count = 0;; ++count) {
    const char* start = cursor.at;
    Row<Weight> row{least, least};
    cursor.spaces();
    if (cursor.at == cursor.end || !read(cursor, row) || !cursor.line_end() ||
        std::min(row.source, row.target) < least || std::max(row.source, row.target) > largest) {
      block = {start, cursor.end};
      return count;
    }
    if (has_ids) {
      columns.sources.integers.push_back(row.source);
      columns.targets.integers.push_back(row.target);
    }
    if (has_weights) columns.weights.add(row.weight);
  }
}

/// The commonest forms get loops of their own.
template <class Weight>
std::int64_t take_rows(std::string_view& block, const RowForm& form, EdgeColumns& columns) {
  const auto take = [&](const auto& read) { return take_rows<Weight>(block, form, columns, read); };
  const auto ends = [](Cursor& cursor, Row<Weight>& row) {
    return cursor.number(row.source) && cursor.gap() && cursor.number(row.target);
  };
  if (std::ranges::equal(form.roles, std::array{Role::source, Role::target})) return take(ends);
  if (std::ranges::equal(form.roles, std::array{Role::source, Role::target, Role::weight})) {
    return take([&](Cursor& cursor, Row<Weight>& row) {
      return ends(cursor, row) && cursor.gap() && cursor.number(row.weight);
    });
  }
  return take([&](Cursor& cursor, Row<Weight>& row) {
    return row.read_field(cursor, form.roles[0]) &&
           std::all_of(form.roles.begin() + 1, form.roles.end(),
                       [&](Role role) { return cursor.gap() && row.read_field(cursor, role); });
  });
}

}  // namespace

std::int64_t take_plain_rows(std::string_view& block, const RowForm& form, bool takes_reals,
                             EdgeColumns& columns) {
  return takes_reals ? take_rows<double>(block, form, columns)
                     : take_rows<std::int64_t>(block, form, columns);
}

}  // namespace streamfuse::io
