// Batched search through a sampled tree that is built for the occasion (an S+ tree).
#include "backends/cpu/keys/keys.hpp"
#include "backends/cpu/keys/work.hpp"
#include "base/list.hpp"

namespace streamfuse::cpu {

using runtime::KeySearch;

namespace {

/// Building the tree reads a line for each node, so it pays once there is a query for this many keys.
constexpr std::int64_t keys_per_query = 256;

std::int64_t padded(std::int64_t count) { return round_up(count + 1, node_size); }

template <class T>
void search_by_tree(const KeySearch& search, std::span<const T> keys, const Coding<T>& coding) {
  std::int64_t room = 0;
  for (std::int64_t count = search.size / node_size; count > 0; count /= node_size) room += padded(count);
  Scratch<T> memory(room);
  List<const T*, 16> levels;
  T* level = memory.data();
  for (std::int64_t count = search.size / node_size; count > 0; count /= node_size) {
    Parts(count, 1 << 13).each([&](std::int64_t /*part*/, Range range) {
      for (std::int64_t node = range.first; node < range.end; ++node) {
        const std::int64_t last = ((node + 1) * node_size) - 1;
        level[node] = levels.empty() ? coding.rank(keys[last]) : levels.front()[last];
      }
    });
    std::fill(level + count, level + padded(count), std::numeric_limits<T>::max());
    levels.insert(levels.begin(), level);
    level += padded(count);
  }
  Parts(search.query_count, 1 << 11).each([&](std::int64_t /*part*/, Range range) {
    routines<T>().search({levels, keys, coding}, static_cast<const T*>(search.queries) + range.first,
                         static_cast<std::int64_t*>(search.results) + range.first, range.size(),
                         search.counts_equal);
  });
}

template <class T>
bool search_as(const KeySearch& search) {
  const std::span keys(static_cast<const T*>(search.keys), search.size);
  const Coding<T> coding(search.type, false);
  if (search.query_count <= 64 && search.query_count <= search.size / 4) {
    const std::span queries(static_cast<const T*>(search.queries), search.query_count);
    std::ranges::transform(queries, static_cast<std::int64_t*>(search.results), [&](T query) {
      const T rank = coding.rank(query);
      const auto is_before = [&](T key) {
        return search.counts_equal ? coding.rank(key) <= rank : coding.rank(key) < rank;
      };
      return std::ranges::partition_point(keys, is_before) - keys.begin();
    });
    return true;
  }
  if (search.size < node_size || search.query_count < search.size / keys_per_query) return false;
  search_by_tree(search, keys, coding);
  return true;
}

}  // namespace

bool search_keys(const KeySearch& search) {
  const std::size_t bytes = size_of(search.type);
  return bytes == 8 ? search_as<std::uint64_t>(search) : bytes == 4 && search_as<std::uint32_t>(search);
}

}  // namespace streamfuse::cpu
