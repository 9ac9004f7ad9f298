// The oracle for arrays: NumPy's semantics, with every operation done at once by a plain loop.
#pragma once

#include <memory>

#include "support/arrays.hpp"

namespace support {

/// A view is just the list of where its elements are.
struct Eager {
  using Position = std::vector<std::int64_t>;

  Eager(sf::Shape extents, std::vector<int> elements)
      : shape(std::move(extents)),
        storage(std::make_shared<std::vector<int>>(std::move(elements))),
        places(storage->size()) {
    std::iota(places.begin(), places.end(), 0);
  }

  static void for_each(const sf::Shape& shape, const auto& visit) {
    if (std::ranges::count(shape, 0) > 0) return;
    for (Position position(shape.size());;) {
      visit(position);
      auto axis = std::ssize(shape) - 1;
      for (; axis >= 0 && ++position[axis] == shape[axis]; --axis) position[axis] = 0;
      if (axis < 0) return;
    }
  }

  static Eager tabulate(const sf::Shape& shape, const auto& element) {
    std::vector<int> elements;
    for_each(shape, [&](const Position& position) { elements.push_back(element(position)); });
    return {shape, elements};
  }

  /// It broadcasts.
  std::size_t place(const Position& position) const {
    std::int64_t flat = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      flat = (flat * shape[axis]) + (shape[axis] == 1 ? 0 : position[position.size() - shape.size() + axis]);
    }
    return places[flat];
  }

  int operator()(const Position& position) const { return (*storage)[place(position)]; }

  /// `source(position)` is the position here of the view's element.
  Eager view(const sf::Shape& extents, const auto& source) const {
    Eager result = *this;
    result.shape = extents;
    result.places.clear();
    for_each(extents, [&](const Position& position) { result.places.push_back(place(source(position))); });
    return result;
  }

  Eager copy() const { return tabulate(shape, *this); }

  void assign(const Eager& value) const {
    const Eager before = value.copy();
    for_each(shape, [&](const Position& position) { (*storage)[place(position)] = before(position); });
  }

  /// Along one axis. With `running`, every partial result is kept.
  Eager fold(int axis, const auto& combine, bool running = false) const {
    sf::Shape extents = shape;
    extents[axis] = 1;
    Eager totals = copy();
    for_each(shape, [&](Position position) {
      int& own = (*totals.storage)[totals.place(position)];
      if (position[axis]-- > 0) own = combine(totals(position), own);
    });
    return running ? totals : tabulate(extents, [&](Position position) {
      position[axis] = shape[axis] - 1;
      return totals(position);
    });
  }

  testing::AssertionResult matches(const Array& array) const {
    if (array.shape() != shape) {
      return testing::AssertionFailure() << "the shape is " << testing::PrintToString(array.shape());
    }
    return same_bits(array.to_vector<int>(), *copy().storage);
  }

  sf::Shape shape;
  std::shared_ptr<std::vector<int>> storage;
  std::vector<std::size_t> places;
};

inline Eager eager(const Array& array) { return {array.shape(), array.to_vector<int>()}; }

inline int wrapping_add(int a, int b) {
  return static_cast<int>(static_cast<unsigned>(a) + static_cast<unsigned>(b));
}

}  // namespace support
