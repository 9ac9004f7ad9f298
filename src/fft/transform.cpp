// Complex transforms: Stockham's passes, which leave the terms in order, and for lengths with a large prime
// factor, Bluestein's convolution.
#include "fft/transform.hpp"

#include <algorithm>
#include <bit>

#include "algorithms/elements.hpp"
#include "fft/pass.hpp"
#include "fft/tables.hpp"
#include "plan/work.hpp"
#include "runtime/workers.hpp"

namespace streamfuse::fft {

using namespace detail;

namespace {

/// A loop this long fills a vector.
constexpr std::int64_t enough_lanes = 16;
/// One shorter than this is not worth sharing out.
constexpr std::int64_t fewest_lanes = 4;
/// Enough to be worth waking it, and few enough for its cache.
constexpr std::int64_t points_for_each_thread = 1 << 15;

/// Largest first. Nothing if the length has a larger prime factor than these.
std::optional<List<int>> radices_of(std::int64_t length) {
  List<int> radices;
  for (const int radix : {13, 11, 8, 7, 5, 4, 3, 2}) {
    // Two fours keep more lanes busy than an eight and a two.
    for (; length % radix == 0 && (radix != 8 || length % 32 != 16); length /= radix) {
      radices.push_back(radix);
    }
  }
  return length == 1 ? std::optional(radices) : std::nullopt;
}

/// Complex numbers in a buffer of real ones.
struct Parts {
  void* buffer;
  std::int64_t real;
  std::int64_t imaginary;
  std::int64_t step;
};

/// Each pass splits every sequence into `radix` shorter ones. While they are long, each lies together and
/// lanes run along it. Once they are short, they are interleaved and lanes run across them. So only the pass
/// that changes over reads with a stride, and none writes with one.
struct Sequences {
  /// Runs a pass, and then describes its output. Only the last one scales.
  void split(int radix, const Parts& from, const Parts& to, double scale) {
    const std::int64_t shorter = length / radix;
    const bool interleaves = are_interleaved || (shorter < enough_lanes && shorter <= count);
    const Loop along{shorter, from.step * (are_interleaved ? count : 1),
                     to.step * (interleaves ? count * radix : 1), 1};
    const Loop across{count, from.step * (are_interleaved ? 1 : length),
                      to.step * (interleaves ? 1 : shorter)};
    const Loop each_signal{signals, from.step * count * length, to.step * count * length};
    std::array loops{interleaves ? across : along, interleaves ? along : across, each_signal};
    if (loops.front().extent < std::min(fewest_lanes, signals)) std::swap(loops.front(), loops.back());

    std::optional<Readable> table;
    if (shorter > 1) table.emplace(twiddles(length, radix, type, device), device);
    run({.type = real_type(type),
         .radix = radix,
         .loops = loops,
         .input = {from.buffer, from.real, from.imaginary, along.input_step * shorter},
         .output = {to.buffer, to.real, to.imaginary, across.output_step * count},
         .twiddles = table ? table->handle(leases) : nullptr,
         .twiddle_row = shorter,
         .scale = scale},
        leases.device());
    length = shorter;
    count *= radix;
    are_interleaved = interleaves;
  }

  runtime::Leases& leases;
  Type type;
  Device device;
  std::int64_t signals;
  std::int64_t length;
  /// In each signal. The axes after the transformed one are sequences that are interleaved from the start.
  std::int64_t count;
  bool are_interleaved = count > 1;
};

/// On the host, signals go through all the passes a few at a time, while they are in the cache.
std::int64_t signals_at_once(std::int64_t signals, std::int64_t size, const runtime::Device& place) {
  if (!place.is_host()) return signals;
  return std::clamp<std::int64_t>(points_for_each_thread * runtime::worker_count() / size, 1, signals);
}

Array by_passes(const Array& x, int axis, std::span<const int> radices, Direction direction, double scale) {
  const Type type = x.dtype().type();
  const Device device = common_device({&x, 1}, "fft");
  const Extents shape = layout_of(x).shape;
  const std::int64_t signals = element_count(shape.view().first(axis));
  const std::int64_t size = x.size() / signals;
  const Readable input(x, device);
  const Work work = plan::work_of_transform(real_type(type), x.size(), shape[axis], radices.size());

  const auto run_passes = [&](place::Attempt& attempt) {
    const std::int64_t group = signals_at_once(signals, size, attempt.device());
    void* const elements = input.handle(attempt.leases());
    const Fresh result = fresh(attempt, type, shape, device);
    const Fresh spare = radices.size() > 1 ? fresh(attempt, type, Extents{group, size}, device) : result;
    // Each pass counts its own launch.
    attempt.count_routine(0);

    // Swapping the parts, on the way in and out, turns the forward transform into the inverse.
    const int real = direction == Direction::inverse ? 1 : 0;
    for (std::int64_t first = 0; first < signals; first += group) {
      Sequences sequences{attempt.leases(),  type, device, std::min(group, signals - first), shape[axis],
                          size / shape[axis]};
      const std::int64_t start = 2 * first * size;
      const auto paired = [&](void* buffer) { return Parts{buffer, start + real, start + 1 - real, 2}; };
      // In between, the real parts lie apart from the imaginary ones, so that vectors need no shuffles. The
      // result's buffer is free to take every other pass.
      const std::int64_t plane = sequences.signals * size;
      const std::array apart{Parts{result.handle, start, start + plane, 1}, Parts{spare.handle, 0, plane, 1}};
      Parts from = paired(elements);
      std::size_t left = radices.size();
      for (const int radix : radices) {
        const Parts to = --left == 0 ? paired(result.handle) : apart[left % 2];
        sequences.split(radix, std::exchange(from, to), to, scale);
      }
    }
    return result.array;
  };
  return place::run({.named = device,
                     .operands = {&input.operand(), 1},
                     .result_bytes = input.operand().bytes,
                     .routine = &work},
                    run_passes);
}

/// A length that has only small factors, and is at most a quarter more.
std::int64_t fast_length(std::int64_t least) {
  return round_up(least, static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(least) / 8));
}

/// Along the last axis. Since 2jk = j^2 + k^2 - (k - j)^2, a transform is a convolution with a chirp, and
/// that may be padded to any length.
Array by_convolution(const Array& x, Direction direction, double scale) {
  const int last = x.ndim() - 1;
  const std::int64_t length = x.shape().back();
  const std::int64_t padded = fast_length((2 * length) - 1);
  const Type type = x.dtype().type();
  const Device device = common_device({&x, 1}, "fft");
  const Array turns = chirp(length, type, device);
  const Array response = remembered({"chirp's spectrum", length, type, device}, [&] {
    const Array both_ways =
        concat({resized(conj(turns), 0, padded - length + 1), conj(turns[slice(_, 0, -1)])});
    return transform(both_ways, 0, Direction::forward, 1 / static_cast<double>(padded));
  });
  // The chirp is even, so its conjugate's spectrum is its spectrum's conjugate.
  const auto directed = [&](const Array& z) { return direction == Direction::forward ? z : conj(z); };
  const Array spectrum = transform(resized(x * directed(turns), last, padded), last, Direction::forward, 1);
  const Array sums = transform(spectrum * directed(response), last, Direction::inverse, scale);
  return resized(sums, last, length) * directed(turns);
}

}  // namespace

Array resized(const Array& x, int axis, std::int64_t length) {
  const std::int64_t extent = layout_of(x).shape[axis];
  if (length <= extent) return along(x, axis, slice(_, length));
  std::vector<Padding> widths(x.ndim());
  widths[axis].after = length - extent;
  return pad(x, widths);
}

Array transform(const Array& x, int axis, Direction direction, double scale) {
  const GraphLock lock;
  const std::int64_t length = layout_of(x).shape[axis];
  if (length == 1) return scale == 1 ? copy(x) : x * scale;
  const std::optional<List<int>> radices = radices_of(length);
  const std::int64_t columns = element_count(layout_of(x).shape.view().subspan(axis + 1));
  if (radices && (columns == 1 || columns >= fewest_lanes)) {
    return by_passes(x, axis, *radices, direction, scale);
  }
  const Array rows = moveaxis(x, axis, -1);
  return moveaxis(radices ? by_passes(rows, x.ndim() - 1, *radices, direction, scale)
                          : by_convolution(rows, direction, scale),
                  -1, axis);
}

}  // namespace streamfuse::fft
