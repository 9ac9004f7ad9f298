#include "algorithms/keys.hpp"

#include <fmt/format.h>

#include <cstring>

#include "base/numbers.hpp"

namespace support {

namespace {

using sf::detail::Bits;

std::vector<long double> values_of(const Array& array) {
  if (array.dtype() == sf::float16) {
    const std::vector<double> wide = doubles(array);
    return {wide.begin(), wide.end()};
  }
  return sf::visit(array.dtype().type(), [&]<class T>(T) {
    const std::vector<T> own = array.to_vector<T>();
    return std::vector<long double>(own.begin(), own.end());
  });
}

Bits draw(sf::Type type, Pattern pattern, std::mt19937_64& generator) {
  const auto number = [&](double value) {
    return sf::is_float(type) ? sf::bits_as(type, value)
                              : sf::bits_as(type, static_cast<std::int64_t>(value));
  };
  switch (pattern) {
    case Pattern::equal: return number(3);
    case Pattern::few: return number((static_cast<double>(generator() % 7) - 3) * 1e8);
    case Pattern::zipf:
      return number(
          std::floor(std::min(std::pow(1 - std::uniform_real_distribution()(generator), -3), 1e18)));
    case Pattern::normal: return number(std::normal_distribution(0.0, 100.0)(generator));
    case Pattern::extremes: return random_bits(type, generator);
    // Far apart, and then apart only in their last bits.
    case Pattern::clustered:
      return type == sf::boolean ? 1 : (generator() % 3 * 0x5555555555555555U) ^ (generator() % 500);
    default: return type == sf::boolean ? generator() % 2 : generator();
  }
}

}  // namespace

Keys::Keys(sf::Type type, Pattern pattern, std::int64_t size, std::uint64_t seed)
    : type(type),
      name(fmt::format("{} {} keys of pattern {}", size, sf::name_of(type), static_cast<int>(pattern))) {
  const sf::Type drawn = type == sf::float16 ? sf::float32 : type;
  const std::size_t width = sf::size_of(drawn);
  std::mt19937_64 generator(seed);
  std::string bytes(size * width, 0);
  for (std::int64_t index = 0; index < size; ++index) {
    const Bits bits = draw(drawn, pattern, generator);
    std::memcpy(&bytes[index * width], &bits, width);
  }
  const sf::Device device = sf::default_device();
  const sf::DeviceScope here{sf::Device()};
  array = sf::astype(Array(bytes.data(), drawn, {size}), type);
  values = values_of(array);
  if (pattern == Pattern::sorted || pattern == Pattern::reversed) {
    array = sf::take(array, sf::asarray(order(sf::Order(pattern == Pattern::reversed))));
    values = values_of(array);
  }
  array = array.to(device);
}

bool Keys::is_before(long double a, long double b, sf::Order order) {
  return std::isnan(b) ? !std::isnan(a) : order.is_descending ? a > b : a < b;
}

Indices Keys::order(sf::Order direction, Indices offsets) const {
  Indices positions(values.size());
  std::iota(positions.begin(), positions.end(), 0);
  if (offsets.empty()) offsets = {0, std::ssize(values)};
  for (std::size_t segment = 0; segment + 1 < offsets.size(); ++segment) {
    std::stable_sort(
        positions.begin() + offsets[segment], positions.begin() + offsets[segment + 1],
        [&](std::int64_t a, std::int64_t b) { return is_before(values[a], values[b], direction); });
  }
  return positions;
}

testing::AssertionResult Keys::match(const Array& got, const Indices& positions) const {
  if (got.dtype() != type || got.size() != std::ssize(positions)) {
    return testing::AssertionFailure() << name << " gave " << got.size() << " of " << got.dtype().name();
  }
  const std::vector<long double> found = values_of(got);
  for (std::size_t place = 0; place < found.size(); ++place) {
    const long double a = found[place];
    const long double b = values[positions[place]];
    if (std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b)) continue;
    return testing::AssertionFailure() << name << ": element " << place << " is " << a << ", not " << b;
  }
  return testing::AssertionSuccess();
}

Indices indices(const Array& array) { return array.to_vector<std::int64_t>(); }

Indices offsets_of(const Indices& lengths) {
  Indices offsets(lengths.size() + 1);
  std::partial_sum(lengths.begin(), lengths.end(), offsets.begin() + 1);
  return offsets;
}

Indices mixed_offsets(std::int64_t huge) {
  Indices lengths{0, 0};
  for (std::int64_t segment = 0; segment < 200; ++segment) lengths.push_back(segment * segment % 7);
  lengths.push_back(huge);
  for (std::int64_t length = 16; 8 * length <= huge; length *= 2) {
    lengths.insert(lengths.end(), {length + 1, 0, length, 1});
  }
  lengths.push_back(0);
  return offsets_of(lengths);
}

}  // namespace support
