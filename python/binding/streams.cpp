// The tracer and the streams, with their types erased. streamfuse/_tracing.py and _streams.py are their
// front, as the templates of the public headers are in C++.
#include <nanobind/stl/function.h>

#include <streamfuse/detail/lifting.hpp>

#include "casters.hpp"

namespace binding {

namespace detail = sf::detail;
using detail::Closure;
using detail::Pipeline;
using detail::Scalar;
using Scalars = std::vector<Scalar>;
using Types = std::vector<sf::Type>;

namespace {

/// Records a function of leaves of these types.
Closure trace(const Types& types, const std::function<Scalars(const Scalars&)>& function) {
  Scalars parameters;
  parameters.reserve(types.size());
  for (const sf::Type type : types) parameters.push_back({0, 0, type});
  return detail::record_leaves(parameters, function);
}

void bind_tracer(nb::module_& module) {
  nb::class_<Scalar>(module, "Scalar")
      .def_ro("dtype", &Scalar::type)
      .def_prop_ro("is_known", &Scalar::is_known);
  const nb::class_<Closure> closure(module, "Closure");
  const nb::class_<detail::Snapshot> snapshot(module, "Snapshot");
  module.def("trace", trace);
  module.def("is_tracing", detail::is_tracing);
  module.def("leaves_of", detail::leaves_of);
  module.def("stand_in", detail::stand_in);
  module.def("lift", detail::lift);
  define(module, "from_leaves", detail::element_of);
  module.def("declare", [](Scalars values) { return detail::declare(values), values; });
  module.def("read", [](Scalars variables) { return detail::read(variables), variables; });
  module.def("write",
             [](const Scalars& variables, const Scalars& values) { detail::write(variables, values); });
  module.def("begin_if", detail::begin_if);
  module.def("end_if", detail::end_if);
  module.def("begin_loop", detail::begin_loop);
  module.def("exit_unless", detail::exit_unless);
  module.def("end_loop", detail::end_loop);
  define(module, "snapshot", [](const Array& x) { return detail::snapshot_of(x, x.dtype()); });
  module.def("look_up", [](const detail::Snapshot& table, const Scalars& indices, std::size_t count) {
    Scalars leaves(count);
    detail::look_up(table, indices, leaves);
    return leaves;
  });
}

void bind_pipelines(nb::module_& module) {
  const nb::class_<Pipeline> pipeline(module, "Pipeline");
  define(module, "zip", [](const std::vector<Array>& arrays) {
    std::vector<detail::Source> sources;
    sources.reserve(arrays.size());
    for (const Array& array : arrays) sources.push_back(detail::source_of(array, array.dtype()));
    return detail::zip(sources);
  });
  module.def("iota", detail::iota);
  module.def("on", detail::on);
  module.def("map", detail::map);
  module.def("filter", detail::filter);
  module.def("expand", detail::expand);
  module.def("scan", [](const Pipeline& input, const Scalars& initial, const Closure& combine,
                        bool inclusive) { return detail::scan(input, initial, combine, inclusive); });
  define(module, "reduce", [](const Pipeline& input, const Scalars& initial, const Closure& combine) {
    Scalars result = initial;
    detail::reduce(input, result, combine);
    return result;
  });
  nb::enum_<detail::Statistic>(module, "Statistic")
      .value("SUM", detail::Statistic::sum)
      .value("COUNT", detail::Statistic::count)
      .value("MIN", detail::Statistic::min)
      .value("MAX", detail::Statistic::max);
  define(module, "summarize",
         [](const Pipeline& input, const std::vector<detail::Statistic>& statistics, std::size_t count) {
           Scalars results(count);
           detail::summarize(input, statistics, results);
           return results;
         });
  define(module, "tabulate", [](const sf::Shape& shape, const Closure& function, const sf::DType& dtype) {
    return detail::tabulate(shape, function, dtype);
  });
  define(module, "collect", detail::to_array);
  define(module, "explain_stream", detail::explain);
  define(module, "find_in", detail::find);
  define(module, "sort_with", detail::sort_with);
  define(module, "merge_with", detail::merge_with);
  define(module, "sorted_until_with", detail::sorted_until_with);
  define(module, "searchsorted_with",
         [](const Array& sorted, const Array& values, const Closure& is_before, bool right) {
           return detail::searchsorted_with(sorted, values, is_before,
                                            right ? sf::Side::right : sf::Side::left);
         });
  module.def("make_reducer", [](const sf::DType& dtype, const Scalars& initial, const Closure& combine) {
    return sf::Reducer(dtype, initial, combine);
  });
}

}  // namespace

void bind_streams(nb::module_& module) {
  bind_tracer(module);
  bind_pipelines(module);
}

}  // namespace binding
