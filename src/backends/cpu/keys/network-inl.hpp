// Sorting up to 16 vectors in registers. routines.cpp includes this once for each instruction set.
//
// Element i of the result is lane i / R of register i % R, so that most stages compare whole registers
// and need no shuffle. Columns are sorted by Batcher's odd-even network, and merged by his bitonic one.

HWY_BEFORE_NAMESPACE();
namespace streamfuse::cpu::HWY_NAMESPACE {

template <class T, std::size_t R, class = std::make_index_sequence<HWY_LANES(T)>>
class Network;

template <class T, std::size_t R, std::size_t... Lane>
class Network<T, R, std::index_sequence<Lane...>> {
 public:
  static constexpr std::int64_t lanes = sizeof...(Lane);

  /// For more than half of R vectors, unless R is 1. The two places may be the same.
  static HWY_NOINLINE void sort(const T* from, T* to, std::int64_t count) {
    Registers all;
#pragma GCC unroll 16
    for (std::size_t index = 0; index < R; ++index) {
      all[index] = load(from + (index * lanes), index < R / 2 ? lanes : count - (index * lanes));
    }
    sort_columns(all, std::make_index_sequence<column_network.second>());
    merge_columns<2>(all);
    transpose<R>(all);
#pragma GCC unroll 16
    for (std::size_t index = 0; index < R; ++index) {
      store(all[index], to + (index * lanes), index < R / 2 ? lanes : count - (index * lanes));
    }
  }

  /// Each step takes the lower half of the next R vectors of both lists, which is bitonic, and sorts it.
  /// The next step waits only for the count of what each list gave, and not for that sort.
  static void merge(std::span<const T> left, std::span<const T> right, T* to) {
    constexpr std::int64_t step = R * lanes;
    static_assert(step <= merge_padding<T>);
    const hn::ScalableTag<T> tag;
    const T* next_left = left.data();
    const T* next_right = right.data();
    for (const T* const end = to + left.size() + right.size(); to < end; to += step) {
      Registers all;
      std::int64_t from_right = 0;
#pragma GCC unroll 16
      for (std::size_t index = 0; index < R; ++index) {
        const auto rising = hn::LoadU(tag, next_left + (index * lanes));
        const auto falling = hn::Reverse(tag, hn::LoadU(tag, next_right + ((R - 1 - index) * lanes)));
        from_right += hn::CountTrue(tag, hn::Lt(falling, rising));
        all[index] = Vector(hn::Min(rising, falling).raw);
      }
      next_right += from_right;
      // The left's padding wins ties with the highest code.
      next_left = std::min(next_left + step - from_right, left.data() + left.size());
      merge_registers<R / 2>(all);
#pragma GCC unroll 16
      for (std::size_t index = 0; index < R; index += 2) {
        merge_lanes<lanes / 2>(all[index], all[index + 1]);
        store(all[index], to + (index * lanes), lanes);
        store(all[index + 1], to + ((index + 1) * lanes), lanes);
      }
    }
  }

 private:
  // Highway has no shuffle by constant indices, for which the compiler finds the best instruction.
  using Vector [[gnu::vector_size(lanes * sizeof(T))]] = T;
  using Registers =
      Vector[R];  // NOLINT(modernize-avoid-c-arrays): a template argument would lose the attribute

  static constexpr auto column_network = [] {
    std::pair<std::array<std::pair<std::size_t, std::size_t>, 64>, std::size_t> pairs{};
    for (std::size_t run = 1; run < R; run *= 2) {
      for (std::size_t reach = run; reach > 0; reach /= 2) {
        for (std::size_t low = 0; low + reach < R; ++low) {
          const bool leads = ((low & reach) == 0) == (reach == run);
          if (leads && low / (2 * run) == (low + reach) / (2 * run)) {
            pairs.first[pairs.second++] = {low, low + reach};
          }
        }
      }
    }
    return pairs;
  }();

  /// Lanes from `count` on get the highest code.
  static HWY_INLINE Vector load(const T* from, std::int64_t count) {
    Vector vector = ~Vector{};
#if HWY_MEM_OPS_MIGHT_FAULT
    if (count >= lanes) {
      std::memcpy(&vector, from, sizeof(vector));
    } else if (R > 1 && count > 0) {
      // The order of the input does not matter, so this reads the last whole vector.
      Vector last;
      std::memcpy(&last, from + count - lanes, sizeof(last));
      vector = Vector{Lane...} >= static_cast<T>(lanes - count) ? last : vector;
    } else if (R == 1) {
      vector = Vector{(std::cmp_less(Lane, count) ? from[Lane] : vector[Lane])...};
    }
#else
    const hn::ScalableTag<T> tag;
    const auto present = hn::FirstN(tag, std::clamp<std::int64_t>(count, 0, lanes));
    vector = Vector(hn::IfThenElse(present, hn::MaskedLoad(present, tag, from), hn::Not(hn::Zero(tag))).raw);
#endif
    return vector;
  }

  static HWY_INLINE void store(Vector vector, T* to, std::int64_t count) {
#if HWY_MEM_OPS_MIGHT_FAULT
    if (count >= lanes) {
      std::memcpy(to, &vector, sizeof(vector));
    } else {
      ((std::cmp_less(Lane, count) ? void(to[Lane] = vector[Lane]) : void()), ...);
    }
#else
    const hn::ScalableTag<T> tag;
    hn::BlendedStore(hn::Vec<decltype(tag)>{__m512i(vector)},
                     hn::FirstN(tag, std::clamp<std::int64_t>(count, 0, lanes)), tag, to);
#endif
  }

  static HWY_INLINE void order(Vector& low, Vector& high) {
    const Vector least = low < high ? low : high;
    high = low < high ? high : low;
    low = least;
  }

  /// Lane i takes lane i ^ Bits.
  template <std::size_t Bits>
  static HWY_INLINE Vector swap(Vector vector) {
    return __builtin_shufflevector(vector, vector, (Lane ^ Bits)...);
  }

  /// Lanes whose number has this bit come from `set`.
  template <std::size_t Bit>
  static HWY_INLINE Vector blend(Vector clear, Vector set) {
    return __builtin_shufflevector(clear, set, ((Lane & Bit) == 0 ? Lane : lanes + Lane)...);
  }

  template <std::size_t... Step>
  static HWY_INLINE void sort_columns([[maybe_unused]] Registers& all,
                                      std::index_sequence<Step...> /*steps*/) {
    (order(all[column_network.first[Step].first], all[column_network.first[Step].second]), ...);
  }

  /// Compares lanes that are `Reach` apart, then half as far, and so on.
  template <std::size_t Reach>
  static HWY_INLINE void merge_lanes(Vector& vector) {
    if constexpr (Reach > 0) {
      Vector other = swap<Reach>(vector);
      order(vector, other);
      vector = blend<Reach>(vector, other);
      merge_lanes<Reach / 2>(vector);
    }
  }

  /// The same for two registers at once, which need no blend if each pair of lanes is spread over both.
  /// They come in as `spread<Spread>` left them.
  template <std::size_t Reach, std::size_t Spread = 0>
  static HWY_INLINE void merge_lanes(Vector& a, Vector& b) {
    const Vector first = __builtin_shufflevector(a, b, spread<Spread>(spread<Reach>(Lane))...);
    b = __builtin_shufflevector(a, b, spread<Spread>(spread<Reach>(lanes + Lane))...);
    a = first;
    if constexpr (Reach > 0) {
      order(a, b);
      merge_lanes<Reach / 2, Reach>(a, b);
    }
  }

  /// A place in two registers, with the bit that tells them apart exchanged for this one.
  template <std::size_t Bit>
  static constexpr std::size_t spread(std::size_t place) {
    return Bit == 0 || ((place & Bit) == 0) == (place < lanes) ? place : place ^ Bit ^ lanes;
  }

  /// Makes each `Width` lanes one sorted run, from two, and goes on to all the lanes.
  template <std::size_t Width>
  static HWY_INLINE void merge_columns(Registers& all) {
#pragma GCC unroll 16
    for (std::size_t index = 0; index < (R + 1) / 2; ++index) {
      Vector low = all[index];
      Vector high = swap<Width - 1>(all[R - 1 - index]);
      order(low, high);
      all[index] = blend<Width / 2>(low, high);
      if constexpr (R == 1) {
        merge_lanes<Width / 4>(all[index]);
      } else {
        all[R - 1 - index] = swap<Width - 1>(blend<Width / 2>(high, low));
        merge_lanes<Width / 4>(all[index], all[R - 1 - index]);
      }
    }
    merge_registers<R / 2>(all);
    if constexpr (Width < lanes) merge_columns<2 * Width>(all);
  }

  template <std::size_t Reach>
  static HWY_INLINE void merge_registers(Registers& all) {
    if constexpr (Reach > 0) {
#pragma GCC unroll 16
      for (std::size_t index = 0; index < R; ++index) {
        if ((index & Reach) == 0) order(all[index], all[index + Reach]);
      }
      merge_registers<Reach / 2>(all);
    }
  }

  /// Each round interleaves the first half of the registers with the second.
  template <std::size_t Left>
  static HWY_INLINE void transpose(Registers& all) {
    if constexpr (Left > 1) {
      Registers next;
#pragma GCC unroll 16
      for (std::size_t index = 0; index < R / 2; ++index) {
        const Vector a = all[index];
        const Vector b = all[index + (R / 2)];
        next[2 * index] = __builtin_shufflevector(a, b, ((Lane / 2) + (Lane % 2 * lanes))...);
        next[(2 * index) + 1] = __builtin_shufflevector(a, b, (((lanes + Lane) / 2) + (Lane % 2 * lanes))...);
      }
#pragma GCC unroll 16
      for (std::size_t index = 0; index < R; ++index) all[index] = next[index];
      transpose<Left / 2>(all);
    }
  }
};

template <class T>
inline constexpr std::int64_t network_size = 16 * HWY_LANES(T);

template <class T, std::size_t R = 16>
HWY_INLINE void sort_by_network(const T* from, T* to, std::int64_t count) {
  if constexpr (R > 1) {
    if (count <= static_cast<std::int64_t>(R / 2 * HWY_LANES(T))) {
      return sort_by_network<T, R / 2>(from, to, count);
    }
  }
  Network<T, R>::sort(from, to, count);
}

}  // namespace streamfuse::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
