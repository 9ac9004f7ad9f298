// Sorting, searching, grouping and random numbers.
#include <nanobind/stl/array.h>

#include "casters.hpp"

namespace binding {

using namespace nb::literals;
using sf::Order;
using sf::Reducer;
using Arrays = std::vector<Array>;
using Index = std::int64_t;

namespace {

/// For a function whose result is a struct of two arrays.
template <auto Function, class Result, class... Parameters>
auto as_pair(Result (* /*function*/)(Parameters...)) {
  return +[](Parameters... arguments) {
    const auto [first, second] = Function(arguments...);
    return std::pair(first, second);
  };
}

template <auto Function>
auto as_pair() {
  return as_pair<Function>(Function);
}

Reducer built_in(std::string_view name) {
  if (name == "sum") return sf::Sum{};
  if (name == "prod") return sf::Prod{};
  if (name == "min") return sf::Min{};
  if (name == "max") return sf::Max{};
  if (name == "count") return sf::Count{};
  if (name == "mean") return sf::Mean{};
  throw sf::Error(
      sf::ErrorKind::value,
      "a reducer is 'sum', 'prod', 'min', 'max', 'count', 'mean', or what sf.reducer gives, not '" +
          std::string(name) + "'");
}

void bind_sorting(nb::module_& module) {
  const auto descending = "descending"_a = false;
  using Sort = Array (*)(const Array&, sf::OptionalAxis, Order);
  define(module, "sort", static_cast<Sort>(sf::sort), "x"_a, "axis"_a.none(), "descending"_a);
  define(module, "argsort", static_cast<Sort>(sf::argsort), "x"_a, "axis"_a.none(), "descending"_a);
  define(module, "sort_by_key",
         as_pair<static_cast<sf::Keyed (*)(const Array&, const Array&, int, Order)>(sf::sort_by_key)>(),
         "keys"_a, "values"_a, "axis"_a = -1, descending,
         "The keys and the values, in the order of the keys.");
  define(
      module, "argsort_by",
      [](const Arrays& keys, const std::optional<std::vector<bool>>& descends, int axis) {
        if (descends && descends->size() != keys.size()) {
          throw sf::Error(sf::ErrorKind::value, "argsort_by: give a direction for each key");
        }
        std::vector<sf::SortKey> all;
        for (const Array& key : keys) all.push_back({key, Order(descends && (*descends)[all.size()])});
        return sf::argsort_by(all, axis);
      },
      "keys"_a, "descending"_a = nb::none(), "axis"_a = -1,
      "Positions by the first key, then by the next where that ties.");
  define(module, "sort_segments", sf::sort_segments, "x"_a, "offsets"_a, descending,
         "Sorted within each segment.");
  define(module, "argsort_segments", sf::argsort_segments, "x"_a, "offsets"_a, descending,
         "The positions that would sort each segment.");
  define(module, "sort_segments_by_key", as_pair<sf::sort_segments_by_key>(), "keys"_a, "values"_a,
         "offsets"_a, descending, "The keys and the values, sorted within each segment.");
  define(module, "top_k", as_pair<sf::top_k>(), "x"_a, "k"_a, "axis"_a = -1, "descending"_a = true,
         "The k largest elements, and their indices.");
  define(module, "nth_element", sf::nth_element, "x"_a, "n"_a, "axis"_a.none() = -1, descending,
         "What a sort would put at position n.");
  define(module, "median", sf::median, "x"_a, "axis"_a.none(), "keepdims"_a);
  define(module, "quantile", sf::quantile, "x"_a, "q"_a, "axis"_a = nb::none(), "keepdims"_a = false,
         "Linear between the nearest elements, for each q from 0 to 1.");
  define(module, "is_sorted", sf::is_sorted, "x"_a, descending, "Whether one dimension is sorted.");
  define(module, "sorted_until", sf::sorted_until, "x"_a, descending,
         "The length of the longest sorted start.");
  define(module, "merge", sf::merge, "a"_a, "b"_a, descending, "Two sorted sequences as one.");
  define(module, "partition_by",
         as_pair<static_cast<sf::Partition (*)(const Array&, const Array&)>(sf::partition)>(), "x"_a,
         "mask"_a, "The elements whose mask is true and then the others, and the count of the former.");
}

void bind_searching(nb::module_& module) {
  define(module, "searchsorted", [](const Array& sorted, const Array& values, bool right) {
    return sf::searchsorted(sorted, values, right ? sf::Side::right : sf::Side::left);
  });
  define(module, "equal_range", as_pair<sf::equal_range>(), "sorted"_a, "values"_a,
         "Where each value's equals start, and where they end.");
  define(module, "isin", sf::isin);
  define(module, "find", sf::find, "flags"_a,
         "The first position that is not zero, or None. It stops early.");
  define(module, "mismatch", sf::mismatch, "a"_a, "b"_a,
         "The first position at which two sequences differ, or None.");
  define(module, "join", as_pair<sf::join>(), "left_keys"_a, "right_keys"_a,
         "The left and right positions of all pairs of equal keys.");
  define(module, "matched", sf::matched, "a"_a, "b"_a,
         "For ascending inputs, the mask of the elements of a in their intersection.");
  for (const auto& [name, function] : {named("set_union", sf::set_union),
                                       {"set_intersection", sf::set_intersection},
                                       {"set_difference", sf::set_difference},
                                       {"set_symmetric_difference", sf::set_symmetric_difference}}) {
    define(module, name, function, "a"_a, "b"_a,
           "A set operation in which repeats count. The result ascends.");
  }
  for (const auto& [name, function] : {named("union1d", sf::union1d),
                                       {"intersect1d", sf::intersect1d},
                                       {"setdiff1d", sf::setdiff1d},
                                       {"setxor1d", sf::setxor1d}}) {
    define(module, name, function, "a"_a, "b"_a, "A set operation on distinct values. The result ascends.");
  }
}

void bind_grouping(nb::module_& module) {
  nb::class_<Reducer>(module, "Reducer", "How a group's values combine.")
      .def("__init__", [](Reducer* self, std::string_view name) { new (self) Reducer(built_in(name)); });
  nb::implicitly_convertible<nb::str, Reducer>();
  const auto how = "how"_a = "sum";
  define(module, "unique_values", sf::unique_values, "x"_a,
         "Each value once, ascending. Each NaN is a value of its own.");
  define(module, "unique_counts", as_pair<sf::unique_counts>());
  define(module, "unique_inverse", as_pair<sf::unique_inverse>());
  define(module, "unique_all", [](const Array& x) {
    const sf::Unique all = sf::unique_all(x);
    return Arrays{all.values, all.indices, all.inverse_indices, all.counts};
  });
  define(module, "run_length_encode", as_pair<sf::run_length_encode>(), "x"_a,
         "The value and the length of each run of equal neighbours.");
  define(module, "run_offsets", sf::run_offsets, "x"_a, "Where each run starts, and then the length.");
  define(module, "reduce_by_key", as_pair<sf::reduce_by_key>(), "keys"_a, "values"_a, how,
         "Each run's key, and its values combined.");
  define(module, "group_by", as_pair<sf::group_by>(), "keys"_a, "values"_a, how,
         "Each key once, ascending, and its values combined.");
  for (const auto& [name, function] :
       {named("scan_by_key", sf::scan_by_key), {"exclusive_scan_by_key", sf::exclusive_scan_by_key}}) {
    define(module, name, function, "keys"_a, "values"_a, how,
           "Running results that start afresh in each run of keys.");
  }
  for (const auto& [name, function] : {named("scan_segments", sf::scan_segments),
                                       {"exclusive_scan_segments", sf::exclusive_scan_segments}}) {
    define(module, name, function, "values"_a, "offsets"_a, how,
           "Running results that start afresh in each segment.");
  }
  define(module, "reduce_segments", sf::reduce_segments, "values"_a, "offsets"_a, how,
         "Each segment's values combined.");
  define(module, "scatter_reduce", sf::scatter_reduce, "target"_a, "indices"_a, "values"_a, how,
         "A copy of the target with each value combined into the element at its index.");
  define(module, "bincount", sf::bincount, "x"_a, "weights"_a = nb::none(), "minlength"_a = 0,
         "How often each integer from 0 up occurs, or the sum of its weights.");
  define(
      module, "histogram",
      [](const Array& x, const Array& bins, std::optional<std::pair<double, double>> range,
         const std::optional<Array>& weights) {
        const auto interval = range ? std::optional(sf::Interval{range->first, range->second}) : std::nullopt;
        const auto [counts, edges] = bins.ndim() == 0
                                         ? sf::histogram(x, bins.item<Index>(), interval, weights)
                                         : sf::histogram(x, bins, weights);
        return std::pair(counts, edges);
      },
      "x"_a, "bins"_a, "range"_a.none(), "weights"_a.none());
}

}  // namespace

void bind_algorithms(nb::module_& module) {
  bind_sorting(module);
  bind_searching(module);
  bind_grouping(module);
  using State = std::array<std::uint64_t, 2>;
  // These keep the GIL while they take a draw, so that threads may share a generator.
  nb::class_<sf::Random>(module, "Random")
      .def(nb::init<std::uint64_t>())
      .def("__getstate__", [](const sf::Random& self) { return std::bit_cast<State>(self); })
      .def("__setstate__",
           [](sf::Random& self, const State& state) {
             new (&self) sf::Random(std::bit_cast<sf::Random>(state));
           })
      .def("uniform", &sf::Random::uniform)
      .def("normal", &sf::Random::normal)
      .def("integers", &sf::Random::integers)
      .def("permutation", [](sf::Random& self, Index size) {
        const sf::Random before = self;
        self.draw();
        return released([&] {
          sf::Random own = before;
          return sf::permutation(size, own);
        });
      });
}

}  // namespace binding
