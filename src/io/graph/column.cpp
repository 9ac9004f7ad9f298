#include "io/graph/column.hpp"

#include <algorithm>

#include "array/evaluate.hpp"
#include "base/numbers.hpp"
#include "runtime/registry.hpp"
#include "runtime/workers.hpp"

namespace streamfuse::io {
namespace {

constexpr std::size_t buffer_bytes = 8 << 20;

bool fit_int32(const std::vector<std::int64_t>& values) {
  std::uint64_t bits = 0;
  for (const std::uint64_t value : values) bits |= value + (std::uint64_t{1} << 31);
  return bits <= UINT32_MAX;
}

template <class T>
Array joined_as(const std::vector<Piece>& pieces, std::span<const T> /*widest*/) {
  std::vector<std::int64_t> starts{0};
  for (const Piece& piece : pieces) {
    starts.push_back(starts.back() + std::visit([](auto values) { return values.size(); }, piece));
  }
  const Array array = detail::allocate(dtype_of<T>(), {&starts.back(), 1}, Device(&runtime::host()));
  auto* elements = static_cast<T*>(detail::view_of(array).value->data->on_host());
  runtime::run_tasks(std::ssize(pieces), [&](std::int64_t index) {
    std::visit([&](auto values) { std::ranges::copy(values, elements + starts[index]); }, pieces[index]);
  });
  return array;
}

}  // namespace

template <class T, class From>
Piece PieceStore::copy(const std::vector<From>& values) {
  const std::size_t bytes = round_up(values.size() * sizeof(T), 64);
  std::unique_lock lock(mutex_);
  if (bytes > room_.size()) {
    const std::size_t size = std::max(bytes, buffer_bytes);
    room_ = {static_cast<char*>(buffers_.emplace_back(runtime::host().allocate(size)).get()), size};
  }
  auto* kept = reinterpret_cast<T*>(std::exchange(room_, room_.subspan(bytes)).data());
  lock.unlock();
  std::ranges::copy(values, kept);
  return std::span<const T>(kept, values.size());
}

Piece PieceStore::keep(Column& column) {
  const Piece piece = !column.reals.empty()        ? copy<double>(column.reals)
                      : fit_int32(column.integers) ? copy<std::int32_t>(column.integers)
                                                   : copy<std::int64_t>(column.integers);
  column.integers.clear();
  column.reals.clear();
  return piece;
}

Array joined(const std::vector<Piece>& pieces) {
  const Piece widest = pieces.empty() ? Piece() : std::ranges::max(pieces, {}, &Piece::index);
  return std::visit([&](auto values) { return joined_as(pieces, values); }, widest);
}

}  // namespace streamfuse::io
