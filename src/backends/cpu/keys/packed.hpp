// A stable sort by an unstable one: each key's rank and its position are packed into one code. If the rank
// is too wide, its top bits go first, and codes that tie on those are sorted again by the next bits.
#pragma once

#include <vector>

#include "backends/cpu/keys/segment.hpp"
#include "backends/cpu/keys/split.hpp"

namespace streamfuse::cpu {

/// Sorts the codes that `read(range, codes)` writes, and then calls `finish(range)` for their parts.
template <class Code>
void sort_codes(Code* result, std::int64_t size, Range wanted, bool may_copy, auto keys, const auto& read,
                const auto& finish) {
  if (size >= fewest_sampled && split_and_sort<Code>({std::cref(read), std::cref(finish), result, size,
                                                      wanted, may_copy, std::as_bytes(keys)})) {
    return;
  }
  Scratch<Code> spare(size);
  Parts(size, least_part).each([&](std::int64_t /*part*/, Range range) {
    read(range, result + range.first);
  });
  routines<Code>().sort_rows(result, spare.data(), 1, size, wanted, true);
  Parts(wanted.size(), least_part).each([&](std::int64_t /*part*/, Range range) {
    finish(range.from(-wanted.first));
  });
}

template <class T, class Code>
class PackedSort {
 public:
  static bool is_exact(const Segment<T>& segment, const Narrowing<T>& narrowing) {
    return std::bit_width(narrowing.span) + position_bits_of(segment) <= 8 * static_cast<int>(sizeof(Code));
  }

  PackedSort(const Segment<T>& segment, const Narrowing<T>& narrowing)
      : segment_(segment),
        narrowing_(narrowing),
        position_bits_(position_bits_of(segment)),
        rank_bits_((8 * sizeof(Code)) - position_bits_),
        bits_left_(std::max<int>(std::bit_width(narrowing.span) - rank_bits_, 0)),
        // The codes are unpacked where they are, if the payload has room for them.
        shares_payload_(segment.has_payload() && segment.sort.payload_bytes == sizeof(Code)),
        scratch_(shares_payload_ ? 0 : segment.size),
        codes_(shares_payload_ ? static_cast<Code*>(segment.sort.sorted_payload) + segment.start
                               : scratch_.data()) {}

  void run() {
    const std::span keys(segment_.keys, segment_.size);
    const auto read = [&](Range range, Code* codes) {
      std::get<sizeof(Code) / 8>(routines<T>().pack)(segment_.keys, codes, range.first, range.size(),
                                                     segment_.coding, narrowing_.least,
                                                     narrowing_.constant_bits + bits_left_, position_bits_);
    };
    if (bits_left_ == 0) {
      sort_codes(codes_, segment_.size, segment_.wanted, shares_payload_, keys, read,
                 [&](Range range) { unpack(range); });
      return;
    }
    // A tie may reach across the edge of what is wanted, or of a bucket.
    sort_codes(codes_, segment_.size, {0, segment_.size}, shares_payload_, keys, read,
               [](Range /*range*/) {});
    break_ties({0, segment_.size}, bits_left_);
    Parts(segment_.wanted.size(), least_part).each([&](std::int64_t /*part*/, Range range) {
      unpack(range.from(-segment_.wanted.first));
    });
  }

 private:
  static int position_bits_of(const Segment<T>& segment) {
    return std::bit_width(static_cast<Bits>(segment.size - 1));
  }
  std::int64_t position(Code code) const { return code & ((Code{1} << position_bits_) - 1); }

  /// For codes that agree on all the bits before the `bits_left` last ones of their ranks.
  void sort_tie(Range tie, int bits_left) const {
    const int shift = std::max(bits_left - rank_bits_, 0);
    const auto repack = [&](Code code) {
      const Code rank = narrowing_.narrow(segment_.coding.rank(segment_.keys[position(code)])) >> shift;
      return static_cast<Code>((rank << position_bits_) | position(code));
    };
    Code* const codes = codes_ + tie.first;
    Parts(tie.size(), least_part).each([&](std::int64_t /*part*/, Range range) {
      std::transform(codes + range.first, codes + range.end, codes + range.first, repack);
    });
    if (tie.size() == 2) {
      std::tie(codes[0], codes[1]) = std::pair<Code, Code>(std::minmax(codes[0], codes[1]));
    } else if (!std::is_sorted(codes, codes + tie.size())) {
      const bool copies = shares_payload_ || tie.size() < least_part;
      Scratch<Code> spare(copies ? tie.size() : 0);
      copies ? routines<Code>().sort_rows(codes, spare.data(), 1, tie.size(), {0, tie.size()}, true)
             : routines<Code>().sort_in_place(codes, tie.size());
    }
    if (shift > 0) break_ties(tie, shift);
  }

  void break_ties(Range places, int bits_left) const {
    const auto ties = [bits = position_bits_](Code a, Code b) { return (a ^ b) >> bits == 0; };
    const auto end_of_tie = [&](Code* member, Code* end) {
      return std::partition_point(member, end, [&](Code code) { return ties(code, *member); });
    };
    // Parts meet between ties, and are all found before any code changes.
    const Parts parts(places.size(), least_part);
    List<Code*> edges(parts.count() + 1, codes_ + places.end);
    parts.each([&](std::int64_t part, Range range) {
      Code* const first = codes_ + places.first + range.first;
      edges[part] = part == 0 ? first : end_of_tie(first - 1, edges.back());
    });
    parts.each([&](std::int64_t part, Range /*range*/) {
      Code* const end = edges[part + 1];
      for (Code* first = std::adjacent_find(edges[part], end, ties); first != end;) {
        Code* const next = std::find_if_not(first, end, [&](Code code) { return ties(code, *first); });
        sort_tie({first - codes_, next - codes_}, bits_left);
        first = std::adjacent_find(next, end, ties);
      }
    });
  }

  void unpack(Range range) const {
    const Code* const codes = codes_;
    const Code mask = (Code{1} << position_bits_) - 1;
    if (T* const sorted = segment_.sorted; sorted != nullptr && (bits_left_ > 0 || narrowing_.is_lossy)) {
      for (std::int64_t place = range.first; place < range.end; ++place) {
        sorted[place] = segment_.keys[codes[place] & mask];
      }
    } else if (sorted != nullptr) {
      std::transform(codes + range.first, codes + range.end, sorted + range.first,
                     [narrowing = narrowing_, bits = position_bits_](Code code) {
                       return narrowing.widen(code >> bits);
                     });
      routines<T>().decode(sorted + range.first, range.size(), segment_.coding);
    }
    segment_.with_payload([=](auto move) {
      for (std::int64_t place = range.first; place < range.end; ++place) move(place, codes[place] & mask);
    });
  }

  const Segment<T>& segment_;
  Narrowing<T> narrowing_;
  int position_bits_;
  int rank_bits_;
  int bits_left_;
  bool shares_payload_;
  Scratch<Code> scratch_;
  Code* codes_;
};

}  // namespace streamfuse::cpu
