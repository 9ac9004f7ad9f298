#include <numbers>

#include "array/state.hpp"

namespace streamfuse {
namespace {

using Word = Var<std::uint32_t>;
using Wide = Var<std::uint64_t>;

Wide join(Word low, Word high) { return (cast<std::uint64_t>(high) << 32) | cast<std::uint64_t>(low); }

Wide high_product(Wide a, Wide b) {
  constexpr std::uint64_t low_half = UINT32_MAX;
  const Wide middle = ((a >> 32) * (b & low_half)) + (((a & low_half) * (b & low_half)) >> 32);
  const Wide other = ((a & low_half) * (b >> 32)) + (middle & low_half);
  return ((a >> 32) * (b >> 32)) + (middle >> 32) + (other >> 32);
}

/// From 0 to 1, in steps of the type's precision.
template <class T>
Var<T> fraction(Word low, Word high) {
  if constexpr (std::is_same_v<T, float>) {
    return cast<float>(cast<std::int32_t>(low >> 8)) * 0x1p-24F;
  } else {
    return cast<double>(cast<std::int64_t>(join(low, high) >> 11)) * 0x1p-53;
  }
}

/// The sum of coefficient(k) x^k, to the type's precision for the series below.
template <class T>
Var<T> series(Var<T> x, double (*coefficient)(int)) {
  Var<T> sum = 0;
  for (int term = std::is_same_v<T, float> ? 6 : 11; term >= 0; --term) sum = (sum * x) + coefficient(term);
  return sum;
}

/// Of a normal number, as 2 atanh((m - 1) / (m + 1)) for its part m from sqrt(1/2) to sqrt(2).
template <class T>
Var<T> exact_log(Var<T> x) {
  using Integer = std::make_signed_t<detail::UnsignedLike<T>>;
  constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
  const auto exponent =
      (bit_cast<Integer>(x) - std::bit_cast<Integer>(std::numbers::sqrt2_v<T> / 2)) >> fraction_bits;
  const Var<T> m = bit_cast<T>(bit_cast<Integer>(x) - (exponent << fraction_bits));
  const Var<T> s = (m - 1) / (m + 1);
  return (cast<T>(exponent) * std::numbers::ln2) +
         (s * series<T>(s * s, [](int k) { return 2.0 / ((2 * k) + 1); }));
}

/// For angles within a quarter turn of 0.
template <class T>
Var<T> exact_sin(Var<T> angle) {
  return angle * series<T>(-(angle * angle), [](int k) {
           double factorial = 1;
           for (int factor = 2; factor <= (2 * k) + 1; ++factor) factorial *= factor;
           return 1 / factorial;
         });
}

template <class T>
Array generate(const Shape& shape, const auto& function) {
  const Array index = detail::positions(shape);
  return detail::map_arrays("random", {&index, 1}, type_of<T>, detail::trace<T, std::int64_t>(function));
}

Array generate_floats(std::string_view name, const Shape& shape, Type type, const auto& function) {
  if (type == float32) return generate<float>(shape, [&](auto index) { return function(index, 0.0F); });
  if (type == float64) return generate<double>(shape, [&](auto index) { return function(index, 0.0); });
  fail(ErrorKind::type, "{}: it makes float32 or float64, not {}", name, name_of(type));
}

}  // namespace

std::array<Word, 4> Draw::bits(Var<std::int64_t> index) const {
  const auto word = [](std::uint64_t bits) { return static_cast<std::uint32_t>(bits); };
  std::array<Word, 4> counter{cast<std::uint32_t>(index), cast<std::uint32_t>(index >> 32), word(number_),
                              word(number_ >> 32)};
  std::array key{word(seed_), word(seed_ >> 32)};
  for (int round = 0; round < 10; ++round) {
    const Wide first = cast<std::uint64_t>(counter[0]) * 0xD2511F53U;
    const Wide second = cast<std::uint64_t>(counter[2]) * 0xCD9E8D57U;
    counter = {cast<std::uint32_t>(second >> 32) ^ counter[1] ^ key[0], cast<std::uint32_t>(second),
               cast<std::uint32_t>(first >> 32) ^ counter[3] ^ key[1], cast<std::uint32_t>(first)};
    key = {key[0] + 0x9E3779B9U, key[1] + 0xBB67AE85U};
  }
  return counter;
}

template <std::floating_point T>
Var<T> Draw::uniform(Var<std::int64_t> index) const {
  const auto words = bits(index);
  return fraction<T>(words[0], words[1]);
}

/// Box and Muller's method. The sine over a half turn has the distribution of the cosine over a whole one.
template <std::floating_point T>
Var<T> Draw::normal(Var<std::int64_t> index) const {
  const auto words = bits(index);
  const Var<T> positive = (cast<T>(cast<std::int64_t>(join(words[0], words[1]) >> 1)) + T{0.5}) * T{0x1p-63};
  const Var<T> turn = fraction<T>(words[2], words[3]) - T{0.5} + (std::numeric_limits<T>::epsilon() / 4);
  return streamfuse::sqrt(exact_log(positive) * -2) * exact_sin(turn * std::numbers::pi);
}

/// All 128 bits are scaled to the range, so no value is favoured by more than 2^-64.
Var<std::int64_t> Draw::integer(Var<std::int64_t> index, Var<std::int64_t> low,
                                Var<std::int64_t> high) const {
  const auto words = bits(index);
  const Wide range = cast<std::uint64_t>(high - low);
  const Wide upper = join(words[0], words[1]);
  const Wide rest = upper * range;
  const Var<bool> carries = rest + high_product(join(words[2], words[3]), range) < rest;
  return low + cast<std::int64_t>(high_product(upper, range) + cast<std::uint64_t>(carries));
}

template Var<float> Draw::uniform(Var<std::int64_t>) const;
template Var<double> Draw::uniform(Var<std::int64_t>) const;
template Var<float> Draw::normal(Var<std::int64_t>) const;
template Var<double> Draw::normal(Var<std::int64_t>) const;

Array Random::uniform(const Shape& shape, Type type) {
  return generate_floats("uniform", shape, type,
                         [own = draw()]<class T>(auto index, T) { return own.uniform<T>(index); });
}

Array Random::normal(const Shape& shape, Type type) {
  return generate_floats("normal", shape, type,
                         [own = draw()]<class T>(auto index, T) { return own.normal<T>(index); });
}

Array Random::integers(std::int64_t low, std::int64_t high, const Shape& shape, Type type) {
  const IntegerInfo limits = iinfo(type);
  if (low >= high || low < limits.min || std::cmp_greater(high - 1, limits.max)) {
    fail(ErrorKind::value, "integers: the range from {} up to {} must have elements, and fit {}", low, high,
         name_of(type));
  }
  return detail::as_type(
      generate<std::int64_t>(shape, [&, own = draw()](auto index) { return own.integer(index, low, high); }),
      type);
}

}  // namespace streamfuse
