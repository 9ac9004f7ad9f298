#include "fft/tables.hpp"

#include <algorithm>
#include <bit>
#include <list>

namespace streamfuse::fft {
namespace {

constexpr std::size_t most_tables = 256;
constexpr std::size_t most_bytes = std::size_t{256} << 20;

/// `fill(numbers)` writes its real numbers, or their parts. They are rounded here, since a device may have no
/// float64.
Array host_table(std::int64_t size, Type type, Device device, const auto& fill) {
  const auto upload = [&]<class Real>(Real) {
    std::vector<Real> numbers(byte_count(size, size_of(type)) / sizeof(Real));
    fill(numbers);
    return Array(numbers.data(), type, {size}, device);
  };
  return real_type(type) == float32 ? upload(0.0F) : upload(0.0);
}

}  // namespace

Roots::Roots(std::int64_t steps) : steps_(steps), fine_bits_(std::bit_width<std::uint64_t>(steps) / 2) {
  // The tables span a quarter turn.
  const auto root = [&](std::int64_t step) {
    return std::polar(1.0L, -std::numbers::pi_v<long double> / 2 * step / steps);
  };
  const std::int64_t stride = std::int64_t{1} << fine_bits_;
  for (std::int64_t step = 0; step < stride; ++step) fine_.push_back(root(step));
  for (std::int64_t step = 0; step < steps; step += stride) coarse_.push_back(root(step));
}

std::complex<double> Roots::operator()(std::int64_t step) const {
  const std::int64_t rest = 4 * step % steps_;
  const std::complex<double> root(coarse_[rest >> fine_bits_] * fine_[rest & (std::ssize(fine_) - 1)]);
  switch (4 * step / steps_) {
    case 1: return {root.imag(), -root.real()};
    case 2: return -root;
    case 3: return {-root.imag(), root.real()};
    default: return root;
  }
}

Array remembered(const TableKey& key, const std::function<Array()>& make) {
  using Entry = std::pair<TableKey, Array>;
  const detail::GraphLock lock;
  // The latest used come first. It is never destroyed, since the devices may go before it.
  static auto& entries = *new std::list<Entry>;
  if (const auto found = std::ranges::find(entries, key, &Entry::first); found != entries.end()) {
    entries.splice(entries.begin(), entries, found);
    return found->second;
  }
  const auto bytes_of = [](const Array& array) { return byte_count(array.size(), array.dtype().itemsize()); };
  Array table = make();
  eval(table);
  if (bytes_of(table) > most_bytes) return table;
  entries.emplace_front(key, table);
  std::size_t bytes = 0;
  for (const Entry& entry : entries) bytes += bytes_of(entry.second);
  for (; bytes > most_bytes || entries.size() > most_tables; entries.pop_back()) {
    bytes -= bytes_of(entries.back().second);
  }
  return table;
}

Array twiddles(std::int64_t length, int radix, Type type, Device device) {
  const std::int64_t row = length / radix;
  const auto fill = [&](auto& numbers) {
    const Roots roots(length);
    for (std::int64_t term = 1; term < radix; ++term) {
      for (std::int64_t place = 0; place < row; ++place) {
        const std::complex<double> root = roots(place * term);
        numbers[(((2 * term) - 2) * row) + place] = root.real();
        numbers[(((2 * term) - 1) * row) + place] = root.imag();
      }
    }
  };
  return remembered({"twiddles", length, type, device, radix},
                    [&] { return host_table(2 * (length - row), real_type(type), device, fill); });
}

Array half_turn(std::int64_t length, Type type, Device device) {
  const auto fill = [&](auto& numbers) {
    const Roots roots(length);
    for (std::int64_t step = 0; step <= length / 2; ++step) {
      const std::complex<double> root = roots(step);
      numbers[2 * step] = root.real();
      numbers[(2 * step) + 1] = root.imag();
    }
  };
  return remembered({"half turn", length, type, device},
                    [&] { return host_table((length / 2) + 1, type, device, fill); });
}

Array chirp(std::int64_t length, Type type, Device device) {
  const auto fill = [&](auto& numbers) {
    const Roots roots(2 * length);
    // Whole turns are dropped in integers, where that is exact.
    std::int64_t square = 0;
    for (std::int64_t step = 0; step < length; ++step) {
      const std::complex<double> root = roots(square);
      numbers[2 * step] = root.real();
      numbers[(2 * step) + 1] = root.imag();
      square = (square + (2 * step) + 1) % (2 * length);
    }
  };
  return remembered({"chirp", length, type, device}, [&] { return host_table(length, type, device, fill); });
}

}  // namespace streamfuse::fft
