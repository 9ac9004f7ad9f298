// Merging sorted runs in one pass over memory. The range of their ranks is halved until a piece fits the
// cache, and its slices are then merged two at a time, as codes. A tag in a code's low bits names its slice,
// which keeps ties in order and says whose payload comes next.
#include <bit>
#include <cstring>
#include <vector>

#include "backends/cpu/keys/keys.hpp"
#include "backends/cpu/keys/work.hpp"

namespace streamfuse::cpu {

using runtime::KeyMerge;
using runtime::SortedRun;

namespace {

/// Of a piece's codes. Two such buffers stay in the second cache.
constexpr std::int64_t piece_bytes = 128 << 10;

template <class T>
class Merger {
 public:
  explicit Merger(const KeyMerge& merge)
      : merge_(merge),
        coding_(merge.type, merge.descending),
        keys_(static_cast<const T*>(merge.keys)),
        sorted_(static_cast<T*>(merge.sorted)) {}

  void run() const {
    Piece whole;
    for (const SortedRun& run : merge_.runs) add(whole, run);
    const std::int64_t task_size = std::max(piece_size, whole.size / (16 * runtime::worker_count()));
    std::vector<Piece> tasks;
    split(whole, task_size, [&](const Piece& piece) { tasks.push_back(piece); });
    runtime::run_tasks(std::ssize(tasks), [&](std::int64_t task) {
      const std::int64_t room =
          std::min(piece_size, tasks[task].size) + (std::ssize(tasks[task].slices) * merge_padding<Code>);
      Scratch<Code> codes(2 * room);
      split(tasks[task], piece_size,
            [&](const Piece& piece) { merge_piece(piece, codes.data(), codes.data() + room); });
    });
  }

 private:
  using Code = MergeCode<T>;
  static constexpr std::int64_t piece_size = piece_bytes / sizeof(Code);

  /// The slices of the runs that fill `size` places of the results.
  struct Piece {
    std::int64_t place = 0;
    std::int64_t size = 0;
    T least = std::numeric_limits<T>::max();
    T most = 0;
    std::vector<SortedRun> slices{};
  };

  void add(Piece& piece, const SortedRun& slice) const {
    if (slice.first == slice.end) return;
    piece.size += slice.end - slice.first;
    piece.least = std::min(piece.least, coding_.rank(keys_[slice.first]));
    piece.most = std::max(piece.most, coding_.rank(keys_[slice.end - 1]));
    piece.slices.push_back(slice);
  }

  /// Whether it may have a key that its rank does not decode to: -0.0, or a NaN.
  bool is_lossy(const Piece& piece) const {
    const T zero = coding_.rank(0);
    return coding_.is_float &&
           ((piece.least <= zero && zero <= piece.most) || piece.most > coding_.highest_number());
  }

  int tag_bits(const Piece& piece) const {
    return merge_.sorted_payload != nullptr || is_lossy(piece) ? std::bit_width(piece.slices.size() - 1) : 0;
  }

  /// Calls `take` for the wanted pieces, each of at most `size` keys whose ranks leave room for a tag.
  void split(const Piece& piece, std::int64_t size, const std::function<void(const Piece&)>& take) const {
    if (!Range{piece.place, piece.place + piece.size}.overlaps({merge_.first_wanted, merge_.end_wanted})) {
      return;
    }
    const T span = piece.most - piece.least;
    if (piece.size <= size && tag_bits(piece) <= std::countl_zero(Code{span})) return take(piece);

    const auto is_low = [&, middle = piece.least + (span / 2)](T key) { return coding_.rank(key) <= middle; };
    Piece low{piece.place};
    Piece high;
    for (const auto& [first, end, origin] : piece.slices) {
      // Equal keys are halved by their number.
      const std::int64_t cut = span == 0 ? std::min(end, first + (piece.size / 2) - low.size)
                                         : std::partition_point(keys_ + first, keys_ + end, is_low) - keys_;
      add(low, {first, cut, origin});
      add(high, {cut, end, origin});
    }
    high.place = low.place + low.size;
    split(low, size, take);
    split(high, size, take);
  }

  void merge_piece(const Piece& piece, Code* codes, Code* spare) const {
    if (piece.slices.size() == 1 || piece.least == piece.most) return concatenate(piece);
    const int bits = tag_bits(piece);
    const Code* const merged = merged_codes(piece, bits, codes, spare);
    if (sorted_ != nullptr && is_lossy(piece)) {
      follow_tags(piece, merged, bits, keys_, sorted_, false);
    } else if (sorted_ != nullptr) {
      routines<T>().untag(merged, sorted_ + piece.place, piece.size, coding_, piece.least, bits);
    }
    with_payload([&](const auto* from, auto* to) { follow_tags(piece, merged, bits, from, to, true); });
  }

  void concatenate(const Piece& piece) const {
    std::int64_t place = piece.place;
    for (const SortedRun& slice : piece.slices) {
      if (sorted_ != nullptr) std::copy(keys_ + slice.first, keys_ + slice.end, sorted_ + place);
      with_payload([&](const auto* from, auto* to) {
        std::transform(from + slice.first, from + slice.end, to + place,
                       [origin = slice.origin](auto word) { return word + origin; });
      });
      place += slice.end - slice.first;
    }
  }

  /// They end up in one of the two buffers.
  const Code* merged_codes(const Piece& piece, int bits, Code* codes, Code* spare) const {
    const auto pad = [](Code* end) {
      return std::fill_n(end, merge_padding<Code>, std::numeric_limits<Code>::max());
    };
    std::vector<std::span<const Code>> lists;
    lists.reserve(piece.slices.size() + 1);
    Code* next = codes;
    for (const SortedRun& slice : piece.slices) {
      const std::int64_t count = slice.end - slice.first;
      routines<T>().tag(keys_ + slice.first, next, count, coding_, piece.least, bits,
                        bits > 0 ? lists.size() : 0);
      lists.emplace_back(next, count);
      next = pad(next + count);
    }
    for (; lists.size() > 1; std::swap(codes, spare)) {
      if (lists.size() % 2 == 1) lists.push_back(lists.back().last(0));
      next = spare;
      for (std::size_t index = 0; index < lists.size(); index += 2) {
        const std::size_t count = lists[index].size() + lists[index + 1].size();
        routines<Code>().merge(lists[index], lists[index + 1], next);
        lists[index / 2] = {next, count};
        next = pad(next + count);
      }
      lists.resize(lists.size() / 2);
    }
    return codes;
  }

  /// Gives each place the next word of the slice that its code names.
  template <class Word>
  static void follow_tags(const Piece& piece, const Code* codes, int bits, const Word* from, Word* to,
                          bool adds_origins) {
    struct Cursor {
      const Word* next;
      Word origin;
    };
    std::vector<Cursor> cursors;
    cursors.reserve(piece.slices.size());
    for (const SortedRun& slice : piece.slices) {
      cursors.push_back({from + slice.first, static_cast<Word>(adds_origins ? slice.origin : 0)});
    }
    std::transform(codes, codes + piece.size, to + piece.place,
                   [all = cursors.data(), mask = (Code{1} << bits) - 1](Code code) {
                     Cursor& cursor = all[code & mask];
                     return *cursor.next++ + cursor.origin;
                   });
  }

  /// Calls `work(from, to)` if there is a payload.
  void with_payload(const auto& work) const {
    if (merge_.sorted_payload == nullptr) return;
    with_word(merge_.payload_bytes, [&]<class Word>(Word) {
      work(static_cast<const Word*>(merge_.payload), static_cast<Word*>(merge_.sorted_payload));
    });
  }

  const KeyMerge& merge_;
  Coding<T> coding_;
  const T* keys_;
  T* sorted_;
};

}  // namespace

void merge_keys(const KeyMerge& merge) {
  with_word(size_of(merge.type), [&]<class T>(T) { Merger<T>(merge).run(); });
}

}  // namespace streamfuse::cpu
