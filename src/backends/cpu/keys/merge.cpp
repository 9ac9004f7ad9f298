// Merging sorted runs in one pass over memory. The range of their ranks is halved until a piece fits the
// cache, and its slices are then merged two at a time, as codes. A tag in a code's low bits names its slice,
// which keeps ties in order and says whose payload comes next.
#include <bit>
#include <numeric>
#include <vector>

#include "backends/cpu/keys/keys.hpp"
#include "backends/cpu/keys/work.hpp"

namespace streamfuse::cpu {

using runtime::KeyMerge;
using runtime::SortedRun;

namespace {

/// Of a piece's codes. Two such buffers stay in the second cache, and smaller pieces take more searching.
constexpr std::int64_t piece_bytes = 256 << 10;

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
      const std::int64_t size = std::min(piece_size, tasks[task].size);
      const std::int64_t room = size + (std::ssize(tasks[task].slices) * merge_padding<Code>);
      Scratch<Code> codes(2 * room);
      Scratch<Bits> words(size);
      split(tasks[task], piece_size,
            [&](const Piece& piece) { merge_piece(piece, codes.data(), codes.data() + room, words.data()); });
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

  /// Where each slice rises above this rank. The searches step together, so that their cache misses overlap.
  std::vector<std::int64_t> find_cuts(const Piece& piece, T rank) const {
    std::vector<std::int64_t> cuts(piece.slices.size());
    std::ranges::transform(piece.slices, cuts.begin(), &SortedRun::first);
    Bits lengths = 0;
    for (const SortedRun& slice : piece.slices) lengths |= slice.end - slice.first;
    for (std::int64_t step = std::bit_floor(lengths); step > 0; step /= 2) {
      for (std::size_t index = 0; index < cuts.size(); ++index) {
        const std::int64_t next = std::min(cuts[index] + step, piece.slices[index].end);
        cuts[index] += (next - cuts[index]) * (coding_.rank(keys_[next - 1]) <= rank);
      }
    }
    return cuts;
  }

  /// Calls `take` for the wanted pieces, each of at most `size` keys whose ranks leave room for a tag.
  void split(const Piece& piece, std::int64_t size, const std::function<void(const Piece&)>& take) const {
    if (!Range{piece.place, piece.place + piece.size}.overlaps({merge_.first_wanted, merge_.end_wanted})) {
      return;
    }
    const T span = piece.most - piece.least;
    if (piece.size <= size && tag_bits(piece) <= std::countl_zero(Code{span})) return take(piece);

    const std::vector<std::int64_t> cuts = find_cuts(piece, piece.least + (span / 2));
    Piece low{piece.place};
    Piece high;
    for (std::size_t index = 0; index < cuts.size(); ++index) {
      const auto [first, end, origin] = piece.slices[index];
      // Equal keys are halved by their number.
      const std::int64_t cut = span == 0 ? std::min(end, first + (piece.size / 2) - low.size) : cuts[index];
      add(low, {first, cut, origin});
      add(high, {cut, end, origin});
    }
    high.place = low.place + low.size;
    split(low, size, take);
    split(high, size, take);
  }

  void merge_piece(const Piece& piece, Code* codes, Code* spare, void* words) const {
    const bool is_in_order = piece.slices.size() == 1 || piece.least == piece.most;
    const int bits = tag_bits(piece);
    const Code* const merged = is_in_order ? nullptr : merged_codes(piece, bits, codes, spare);
    const auto move = [&]<class Word>(const Word* from, Word* to, bool adds_origins) {
      // Slices that are far apart may compete for the same sets of the cache, so they are joined first.
      Word* const joined = is_in_order ? to + piece.place : static_cast<Word*>(words);
      join(piece, from, joined, adds_origins);
      if (!is_in_order) follow_tags(piece, merged, bits, joined, to + piece.place);
    };
    if (sorted_ != nullptr && (is_in_order || is_lossy(piece))) {
      move(keys_, sorted_, false);
    } else if (sorted_ != nullptr) {
      routines<T>().untag(merged, sorted_ + piece.place, piece.size, coding_, piece.least, bits);
    }
    if (merge_.sorted_payload == nullptr) return;
    with_word(merge_.payload_bytes, [&]<class Word>(Word) {
      move(static_cast<const Word*>(merge_.payload), static_cast<Word*>(merge_.sorted_payload), true);
    });
  }

  template <class Word>
  static void join(const Piece& piece, const Word* from, Word* to, bool adds_origins) {
    for (const SortedRun& slice : piece.slices) {
      const auto origin = static_cast<Word>(adds_origins ? slice.origin : 0);
      to = std::transform(from + slice.first, from + slice.end, to,
                          [origin](Word word) { return word + origin; });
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
  static void follow_tags(const Piece& piece, const Code* codes, int bits, const Word* joined, Word* to) {
    std::vector<std::uint32_t> cursors(piece.slices.size());
    std::transform_exclusive_scan(piece.slices.begin(), piece.slices.end(), cursors.begin(), std::int64_t{0},
                                  std::plus(),
                                  [](const SortedRun& slice) { return slice.end - slice.first; });
    const Code mask = (Code{1} << bits) - 1;
    const std::span all(codes, piece.size);
    if (cursors.size() > 4) {
      for (const Code code : all) *to++ = joined[cursors[code & mask]++];
      return;
    }
    // So few cursors would keep waiting for their own stores, but they fit in one register.
    static_assert(piece_size <= 1 << 16);
    Bits packed = 0;
    for (std::size_t tag = 0; tag < cursors.size(); ++tag) packed |= Bits{cursors[tag]} << (16 * tag);
    for (const Code code : all) {
      const Code shift = 16 * (code & mask);
      *to++ = joined[(packed >> shift) & 0xFFFF];
      packed += Bits{1} << shift;
    }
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
