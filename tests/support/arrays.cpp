#include "support/arrays.hpp"

namespace support {

Array noise(const sf::Shape& shape, std::uint32_t seed) {
  std::mt19937 generator(seed);
  std::vector<int> elements(
      std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies<>()));
  for (int& element : elements) element = static_cast<int>(generator() % 11) - 5;
  return make(shape, elements);
}

std::vector<double> doubles(const Array& array) {
  const Array on_host = array.to(sf::Device());
  const sf::DeviceScope here{sf::Device()};
  return sf::astype(on_host, sf::float64).to_vector<double>();
}

testing::AssertionResult holds(const Array& array, const sf::Shape& shape,
                               const std::vector<double>& elements, double tolerance) {
  if (array.shape() != shape) {
    return testing::AssertionFailure() << "the shape is " << testing::PrintToString(array.shape());
  }
  const std::vector<double> got = doubles(array);
  if (got.size() != elements.size()) {
    return testing::AssertionFailure() << "it has " << got.size() << " elements";
  }
  for (std::size_t index = 0; index < got.size(); ++index) {
    const bool agrees = got[index] == elements[index] || std::abs(got[index] - elements[index]) <= tolerance;
    if (agrees || (std::isnan(got[index]) && std::isnan(elements[index]))) continue;
    return testing::AssertionFailure() << std::setprecision(17) << "element " << index << " is " << got[index]
                                       << ", not " << elements[index];
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult same(const Array& got, const Array& wanted, double tolerance) {
  return holds(got, wanted.shape(), doubles(wanted), tolerance);
}

std::int64_t launches_of(const Array& array) {
  sf::reset_counters();
  sf::eval(array);
  return sf::counters().launches;
}

}  // namespace support
