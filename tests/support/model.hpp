// The oracle: a stream's interface as plain loops, which call the same lambdas on sf::Plain.
#pragma once

#include "support/support.hpp"

namespace support {

template <class T>
class Model {
 public:
  explicit Model(std::vector<T> items) : items_(std::move(items)) {}

  template <class F>
  auto map(const F& function) const {
    std::vector<sf::detail::ResultOf<const F, T>> results;
    results.reserve(items_.size());
    for (const T& item : items_) results.push_back(call(function, item));
    return support::Model(std::move(results));
  }

  Model filter(const auto& predicate) const {
    std::vector<T> kept;
    std::ranges::copy_if(items_, std::back_inserter(kept),
                         [&](const T& item) { return call(predicate, item); });
    return Model(std::move(kept));
  }

  template <class F>
  auto expand(const auto& count, const F& function) const {
    std::vector<sf::detail::ResultOf<const F, T, std::int64_t>> results;
    for (const T& item : items_) {
      const auto ranks = static_cast<std::int64_t>(call(count, item));
      for (std::int64_t rank = 0; rank < ranks; ++rank) results.push_back(call(function, item, rank));
    }
    return support::Model(std::move(results));
  }

  /// The initial value has the elements' type.
  Model scan(T total, const auto& combine) const {
    std::vector<T> totals;
    totals.reserve(items_.size());
    for (const T& item : items_) totals.push_back(total = join(combine, total, item));
    return Model(std::move(totals));
  }

  Model exclusive_scan(const T& initial, const auto& combine) const {
    std::vector<T> totals = scan(initial, combine).to_vector();
    totals.insert(totals.begin(), initial);
    totals.pop_back();
    return Model(std::move(totals));
  }

  T reduce(T total, const auto& combine) const {
    for (const T& item : items_) total = join(combine, total, item);
    return total;
  }

  std::int64_t count() const { return std::ssize(items_); }
  std::vector<T> to_vector() const { return items_; }

 private:
  static auto call(const auto& function, const T& item, const auto&... extra) {
    const auto with_lvalues = [&](auto... arguments) { return sf::detail::call(function, arguments...); };
    return sf::value_of(with_lvalues(sf::plain(item), sf::plain(extra)...));
  }

  static T join(const auto& combine, const T& a, const T& b) {
    return sf::detail::convert_to<T>(combine(sf::plain(a), sf::plain(b)));
  }

  std::vector<T> items_;
};

/// `pipeline(stream)` gives the same bits on the device as on the model, for random elements.
template <class T>
void expect_agreement(const auto& pipeline, const std::vector<std::int64_t>& sizes = lengths()) {
  for (const std::int64_t size : sizes) {
    const std::vector<T> input = random_values<T>(size, size);
    ASSERT_TRUE(same_bits(pipeline(sf::stream(input)), pipeline(Model(input)))) << "at length " << size;
  }
}

/// For tests of what a kernel computes, where the way it is shared out does not matter.
inline std::vector<std::int64_t> few_lengths() { return {5, std::min<std::int64_t>(large_size(), 10'007)}; }

}  // namespace support
