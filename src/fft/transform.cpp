// Complex transforms: Stockham's passes, which leave the terms in order, and for lengths with a large prime
// factor, Bluestein's convolution.
#include "fft/transform.hpp"

#include <algorithm>
#include <bit>

#include "algorithms/elements.hpp"
#include "fft/pass.hpp"
#include "fft/tables.hpp"

namespace streamfuse::fft {

using namespace detail;

namespace {

/// A loop this long fills a vector.
constexpr std::int64_t enough_lanes = 16;
/// One shorter than this is not worth sharing out.
constexpr std::int64_t fewest_lanes = 4;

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
class Stockham {
 public:
  Stockham(const Array& x, int axis)
      : type_(x.dtype().type()),
        device_(common_device({&x, 1}, "fft")),
        place_(runtime::place_of(device_)),
        shape_(layout_of(x).shape),
        length_(shape_[axis]),
        sequences_(element_count(shape_.view().subspan(axis + 1))),
        signal_size_(length_ * sequences_),
        signals_(x.size() / signal_size_),
        is_interleaved_(sequences_ > 1),
        input_(x, place_) {}

  Array run(std::span<const int> radices, Direction direction, double scale) {
    // Swapping the parts, on the way in and out, turns the forward transform into the inverse.
    const int real = direction == Direction::inverse ? 1 : 0;
    const Array result = allocate(type_, shape_, device_);
    // In between, the real parts lie apart from the imaginary ones, so that vectors need no shuffles. The
    // result's buffer is free to take every other pass.
    const Array spare = radices.size() > 1 ? allocate(type_, shape_, device_) : result;
    Parts from{input_.handle(), real, 1 - real, 2};
    std::size_t left = radices.size();
    for (const int radix : radices) {
      void* buffer = handle_of(--left % 2 == 0 ? result : spare);
      const Parts to = left == 0 ? Parts{buffer, real, 1 - real, 2} : Parts{buffer, 0, result.size(), 1};
      split(radix, std::exchange(from, to), to, scale);
    }
    return result;
  }

 private:
  void split(int radix, const Parts& from, const Parts& to, double scale) {
    const std::int64_t shorter = length_ / radix;
    const bool interleaves = is_interleaved_ || (shorter < enough_lanes && shorter <= sequences_);
    const Loop along{shorter, from.step * (is_interleaved_ ? sequences_ : 1),
                     to.step * (interleaves ? sequences_ * radix : 1), 1};
    const Loop across{sequences_, from.step * (is_interleaved_ ? 1 : length_),
                      to.step * (interleaves ? 1 : shorter)};
    const Loop signals{signals_, from.step * signal_size_, to.step * signal_size_};
    std::array loops{interleaves ? across : along, interleaves ? along : across, signals};
    if (loops.front().extent < std::min(fewest_lanes, signals_)) std::swap(loops.front(), loops.back());

    std::optional<Readable> table;
    if (shorter > 1) table.emplace(twiddles(length_, radix, type_, device_), place_);
    fft::run({.type = real_type(type_),
              .radix = radix,
              .loops = loops,
              .input = {from.buffer, from.real, from.imaginary, along.input_step * shorter},
              .output = {to.buffer, to.real, to.imaginary, across.output_step * sequences_},
              .twiddles = table ? table->handle() : nullptr,
              .twiddle_row = shorter,
              .scale = scale},
             place_);
    length_ = shorter;
    sequences_ *= radix;
    is_interleaved_ = interleaves;
  }

  Type type_;
  Device device_;
  runtime::Device& place_;
  Extents shape_;
  std::int64_t length_;
  /// Of each signal. The axes after the transformed one are sequences that are interleaved from the start.
  std::int64_t sequences_;
  std::int64_t signal_size_;
  std::int64_t signals_;
  bool is_interleaved_;
  Readable input_;
};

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
    return Stockham(x, axis).run(*radices, direction, scale);
  }
  const Array rows = moveaxis(x, axis, -1);
  return moveaxis(radices ? Stockham(rows, x.ndim() - 1).run(*radices, direction, scale)
                          : by_convolution(rows, direction, scale),
                  -1, axis);
}

}  // namespace streamfuse::fft
