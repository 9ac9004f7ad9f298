// The module, and what is not an operation on arrays: devices, scopes, counters and files.
#include <nanobind/stl/map.h>

#include <memory>

#include "casters.hpp"

namespace binding {

using namespace nb::literals;

namespace {

/// A scope of the library's that only counts, from `__enter__` to `__exit__`.
template <class Scope>
struct Context {
  std::vector<std::shared_ptr<Scope>> open;

  static void bind(nb::module_& module, const char* name, const char* doc) {
    nb::class_<Context>(module, name, doc)
        .def(nb::init())
        .def("__enter__", [](Context& self) { self.open.push_back(std::make_shared<Scope>()); })
        .def("__exit__", [](Context& self, const nb::args&) {
          if (!self.open.empty()) self.open.pop_back();
        });
  }
};

/// Generators may leave their `with` blocks in any order, so a thread has one C++ scope, which is replaced.
struct DeviceContext {
  explicit DeviceContext(sf::Device chosen) : device(chosen) {}

  static void choose(std::optional<sf::Device> device) {
    thread_local std::optional<sf::DeviceScope> scope;
    scope.reset();
    if (device) scope.emplace(*device);
  }

  void enter() {
    const sf::Device* const outer = sf::DeviceScope::innermost();
    before.push_back(outer != nullptr ? std::optional(*outer) : std::nullopt);
    choose(device);
  }

  void exit(const nb::args& /*exception*/) {
    if (before.empty()) return;
    choose(before.back());
    before.pop_back();
  }

  sf::Device device;
  std::vector<std::optional<sf::Device>> before;
};

std::vector<nb::dict> describe_devices() {
  std::vector<nb::dict> all;
  for (const sf::DeviceInfo& info : released(sf::devices)) {
    nb::dict& device = all.emplace_back();
    device["name"] = info.name;
    device["description"] = info.description;
    device["is_cpu"] = info.is_cpu;
    device["compute_units"] = info.compute_units;
    device["memory_bytes"] = info.memory_bytes;
    device["features"] = info.features;
  }
  return all;
}

std::map<std::string, std::int64_t> counters() {
  const sf::Counters now = sf::counters();
  return {{"launches", now.launches},
          {"compiles", now.compiles},
          {"host_waits", now.host_waits},
          {"bytes_uploaded", now.bytes_uploaded},
          {"bytes_downloaded", now.bytes_downloaded},
          {"peak_bytes", now.peak_bytes}};
}

void bind_files(nb::module_& module) {
  using Named = std::vector<std::pair<std::string, Array>>;
  define(module, "load", [](const std::string& path, bool maps) {
    return sf::load(path, maps ? sf::Mapping::if_possible : sf::Mapping::if_large);
  });
  define(module, "save", [](const std::string& path, const Array& x) { sf::save(path, x); });
  define(module, "load_all", [](const std::string& path) {
    Named all;
    for (const auto& [name, array] : sf::load_all(path)) all.emplace_back(name, array);
    return all;
  });
  define(module, "save_all",
         [](const std::string& path, const std::vector<std::string>& names, const std::vector<Array>& arrays,
            bool compress) {
           std::vector<sf::NamedArray> all;
           all.reserve(names.size());
           for (const std::string& name : names) all.push_back({name, arrays.at(all.size())});
           sf::save(path, all, compress);
         });
}

void bind_runtime(nb::module_& module) {
  module.attr("version") = STREAMFUSE_VERSION;
  module.def("devices", describe_devices, "Every usable device, the CPU first.");
  module.def("default_device", sf::default_device,
             "The innermost scope's device, or STREAMFUSE_DEVICE's, or 'auto'.");
  module.def("counters", counters, "What the process has done since it started, or since reset_counters().");
  module.def("reset_counters", sf::reset_counters, "Zeroes the counters.");
  nb::class_<DeviceContext>(module, "device",
                            "`with sf.device('cuda:0'):` sets this thread's default device.")
      .def(nb::init<sf::Device>())
      .def("__enter__", &DeviceContext::enter)
      .def("__exit__", &DeviceContext::exit);
  Context<sf::FastMathScope>::bind(
      module, "fast_math", "`with sf.fast_math():` lets float arithmetic be contracted and reordered.");
  Context<sf::FuseScope>::bind(module, "FuseScope", "");
  define(module, "finish_fusing", sf::FuseScope::finish);
  define(module, "eval", [](const std::vector<Array>& arrays) {
    sf::eval(arrays);
    for (const Array& array : arrays) array.device().wait();
  });
  define(module, "explain", [](const Array& x) { return sf::explain(x); });
  define(module, "to_string", sf::to_string);
}

}  // namespace

}  // namespace binding

NB_MODULE(_core, module) {
  using namespace binding;
  // Arrays and scopes may rightly outlive the interpreter's teardown.
  nb::set_leak_warnings(false);
  bind_calls();
  bind_array(module);
  bind_runtime(module);
  bind_files(module);
  bind_memory(module);
  bind_functions(module);
  bind_algorithms(module);
  bind_graphs(module);
  bind_math(module);
  bind_streams(module);
}
