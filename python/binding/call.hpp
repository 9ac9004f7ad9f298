// Calling the library from Python: the GIL, Ctrl-C and errors.
//
// Nothing takes the GIL while it holds one of the library's locks, so the two cannot deadlock.
#pragma once

#include <nanobind/nanobind.h>

#include <algorithm>
#include <streamfuse/streamfuse.hpp>

namespace binding {

namespace nb = nanobind;
namespace sf = streamfuse;

/// While it lives, other threads run Python, and Ctrl-C stops long work.
class Released {
 public:
  Released();
  ~Released();
  Released(const Released&) = delete;
  Released& operator=(const Released&) = delete;

 private:
  sf::InterruptScope interrupts_;
  PyThreadState* thread_;
};

/// `work()` without the GIL. After Ctrl-C it starts again, unless Python's handler raises.
template <class Work>
auto released(const Work& work) {
  for (;;) {
    try {
      const Released scope;
      return work();
    } catch (const sf::Error& error) {
      if (error.kind() != sf::ErrorKind::interrupted) throw;
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    }
  }
}

/// Binds a function that touches no Python object.
template <class Result, class... Parameters, class... Extras>
void define(nb::module_& module, const char* name, Result (*function)(Parameters...),
            const Extras&... extras) {
  module.def(
      name, [function](Parameters... arguments) { return released([&] { return function(arguments...); }); },
      extras...);
}

template <class Lambda, class... Extras>
  requires std::is_class_v<Lambda>
void define(nb::module_& module, const char* name, Lambda lambda, const Extras&... extras) {
  define(module, name, +lambda, extras...);
}

/// The first of a list of functions that are bound alike.
template <class Function>
std::pair<const char*, Function*> named(const char* name, Function* function) {
  return {name, function};
}

/// Sets the Python error for the exception being handled.
void set_python_error();

/// For a slot of a type: `work()`, or `failed` with the Python error set.
template <class Result>
Result guarded(Result failed, const auto& work) noexcept {
  try {
    return work();
  } catch (...) {
    set_python_error();
    return failed;
  }
}

/// Keeps an object alive for the library, which may let go of it on any thread.
sf::Lender lent_by(nb::object owner, bool is_read_only);

void bind_calls();

}  // namespace binding
