// Seeded programs of views, writes, overlapping assignments and delayed reads, against the eager model.
#include "arrays/eager.hpp"

namespace support {
namespace {

using Position = Eager::Position;

struct Twin {
  Array array;
  Eager model;
};

class Program {
 public:
  Program(std::uint32_t seed, const std::vector<sf::Shape>& shapes) : draw_(seed) {
    const sf::Shape& shape = shapes[seed % shapes.size()];
    for (int count = 0; count < 2; ++count) {
      const Array array = noise(shape, draw_());
      live_.push_back({array, eager(array)});
    }
  }

  void run(int steps) {
    for (int step = 0; step < steps; ++step) {
      const Twin twin = live_[below(live_.size())];
      switch (below(10)) {
        case 0: live_.push_back(any_view(twin)); break;
        case 1:
        case 2: live_.push_back(arithmetic(any_view(twin))); break;
        case 3: live_.push_back(folded(below(2) == 0 ? any_view(twin) : arithmetic(twin))); break;
        case 4: live_.push_back(rearranged(any_view(twin))); break;
        case 5:
        case 6: write(any_view(twin)); break;
        case 7: write_picked(any_view(twin)); break;
        case 8: ASSERT_TRUE(twin.model.matches(twin.array)) << "at step " << step; break;
        default: live_.erase(live_.begin() + 2, live_.begin() + 2 + below(live_.size() - 1));
      }
    }
    for (const Twin& twin : live_) ASSERT_TRUE(twin.model.matches(twin.array)) << "at the end";
  }

 private:
  int below(std::size_t limit) { return static_cast<int>(draw_() % limit); }

  static std::vector<sf::Index> on_axis(int axis, const sf::Index& index) {
    std::vector<sf::Index> indices(axis, _);
    indices.push_back(index);
    return indices;
  }

  Twin sliced(const Twin& twin, int axis, std::int64_t count) {
    const std::int64_t extent = twin.model.shape[axis];
    const std::int64_t step =
        (count > 1 && below(3) == 0 ? (extent - 1) / (count - 1) : 1) * (below(4) == 0 ? -1 : 1);
    const std::int64_t reach = (count - 1) * std::abs(step);
    const std::int64_t start = below(extent - reach) + (step < 0 ? reach : 0);
    const std::int64_t stop = start + (count * step);
    sf::Shape shape = twin.model.shape;
    shape[axis] = count;
    return {twin.array.index(on_axis(axis, stop < 0 ? slice(start, _, step) : slice(start, stop, step))),
            twin.model.view(shape, [&](Position at) {
              at[axis] = start + (at[axis] * step);
              return at;
            })};
  }

  static Twin swapped(const Twin& twin, int first, int second) {
    const auto swap = [&](auto items) {
      std::swap(items[first], items[second]);
      return items;
    };
    std::vector<int> order(twin.model.shape.size());
    std::iota(order.begin(), order.end(), 0);
    return {sf::permute_dims(twin.array, swap(order)), twin.model.view(swap(twin.model.shape), swap)};
  }

  Twin any_view(const Twin& twin) {
    const int axis = below(twin.model.shape.size());
    const std::int64_t extent = twin.model.shape[axis];
    switch (below(5)) {
      case 0: return twin;
      case 1: return swapped(twin, axis, below(twin.model.shape.size()));
      case 2: return sliced(twin, axis, std::max<std::int64_t>(extent - below(3), 1));
      default: return any_view(sliced(twin, axis, extent - below(1 + (extent / 2))));
    }
  }

  /// A view of some live array that broadcasts to the shape.
  Twin fitting(const sf::Shape& shape) {
    Twin twin = any_view(live_[below(live_.size())]);
    for (int axis = 0; axis < std::ssize(shape); ++axis) {
      twin = sliced(twin, axis, twin.model.shape[axis] >= shape[axis] && below(8) > 0 ? shape[axis] : 1);
    }
    return twin;
  }

  Twin arithmetic(const Twin& a) {
    const Twin b = fitting(a.model.shape);
    const int number = below(9);
    if (below(2) == 0) {
      return {a.array + b.array, Eager::tabulate(a.model.shape, [&](const Position& at) {
                return wrapping_add(a.model(at), b.model(at));
              })};
    }
    return {sf::where(a.array > b.array, a.array ^ number, b.array),
            Eager::tabulate(a.model.shape, [&](const Position& at) {
              return a.model(at) > b.model(at) ? a.model(at) ^ number : b.model(at);
            })};
  }

  Twin folded(const Twin& twin) {
    const int axis = below(twin.model.shape.size());
    switch (below(3)) {
      case 0: return {sf::sum(twin.array, axis, true, sf::int32), twin.model.fold(axis, wrapping_add)};
      case 1:
        return {sf::cumulative_sum(twin.array, axis, sf::int32), twin.model.fold(axis, wrapping_add, true)};
      default: {
        const Eager peak = twin.model.fold(axis, std::ranges::max);
        return {
            twin.array ^ sf::max(twin.array, axis, true),
            Eager::tabulate(twin.model.shape, [&](const Position& at) { return twin.model(at) ^ peak(at); })};
      }
    }
  }

  /// With duplicates, and some that count from the end.
  std::pair<Array, Eager> pick(const Twin& twin, int axis) {
    const std::int64_t extent = twin.model.shape[axis];
    std::vector<std::int64_t> indices(1 + below(extent));
    for (std::int64_t& index : indices) index = below(2 * extent) - extent;
    sf::Shape shape = twin.model.shape;
    shape[axis] = std::ssize(indices);
    return {sf::asarray(indices), twin.model.view(shape, [&](Position at) {
              at[axis] = (indices[at[axis]] + extent) % extent;
              return at;
            })};
  }

  Twin rearranged(const Twin& twin) {
    if (below(2) == 0) {
      const int axis = below(twin.model.shape.size());
      const auto [indices, picked] = pick(twin, axis);
      return {sf::take(twin.array, indices, axis), picked.copy()};
    }
    Eager reshaped = twin.model.copy();
    std::ranges::reverse(reshaped.shape);
    return {sf::reshape(twin.array, reshaped.shape, true), reshaped};
  }

  void write(Twin target) {
    const Twin value = below(2) == 0 ? fitting(target.model.shape) : arithmetic(fitting(target.model.shape));
    if (below(2) == 0) {
      target.array.assign(value.array);
      target.model.assign(value.model);
    } else {
      target.array += value.array;
      target.model.assign(Eager::tabulate(target.model.shape, [&](const Position& at) {
        return wrapping_add(target.model(at), value.model(at));
      }));
    }
  }

  void write_picked(const Twin& target) {
    if (below(2) == 0) {
      target.array(target.array > 0) ^= 6;
      target.model.assign(Eager::tabulate(target.model.shape, [&](const Position& at) {
        return target.model(at) ^ (target.model(at) > 0 ? 6 : 0);
      }));
      return;
    }
    const int axis = below(target.model.shape.size());
    const auto [indices, picked] = pick(target, axis);
    const Twin value = fitting(picked.shape);
    target.array.index(on_axis(axis, indices)) = value.array;
    picked.assign(value.model);
  }

  std::mt19937 draw_;
  std::vector<Twin> live_;
};

/// A device that is slow to build kernels gets fewer programs.
void run_programs(const std::vector<sf::Shape>& shapes, std::uint32_t on_host, std::uint32_t elsewhere) {
  for (std::uint32_t seed = 0; seed < (is_host() ? on_host : elsewhere); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    ASSERT_NO_FATAL_FAILURE(Program(seed, shapes).run(30));
  }
}

TEST(RandomPrograms, SmallArrays) {
  run_programs({{4, 5}, {3, 2, 6}, {9}, {2, 3, 2, 3}}, is_simulated() ? 20 : 300, 2);
}

TEST(RandomPrograms, LargerArrays) {
  run_programs({{40, 70}, {6, 9, 33}, {3000}, {700, 3}, {5, 1100}, {130, 130}}, is_simulated() ? 12 : 60, 3);
}

}  // namespace
}  // namespace support
