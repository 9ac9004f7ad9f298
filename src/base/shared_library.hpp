#pragma once

#include <dlfcn.h>

#include <optional>
#include <string>

#include "base/fail.hpp"

namespace streamfuse {

/// A library that is opened at run time. It is never closed: drivers do not survive that.
class SharedLibrary {
 public:
  /// Throws the loader's own message.
  explicit SharedLibrary(std::string name, int flags = RTLD_LOCAL)
      : name_(std::move(name)), handle_(dlopen(name_.c_str(), RTLD_NOW | flags)) {
    if (handle_ != nullptr) return;
    const char* reason = dlerror();
    fail(ErrorKind::device, "{}", reason != nullptr ? reason : name_ + " is not loaded");
  }

  template <class Function>
  Function* find(const char* symbol) const {
    void* address = dlsym(handle_, symbol);
    if (address == nullptr) fail(ErrorKind::device, "{} is too old: it lacks {}", name_, symbol);
    return reinterpret_cast<Function*>(address);
  }

 private:
  std::string name_;
  void* handle_;
};

/// A struct of functions whose first member is their library. Null if it or any of them is missing.
template <class Api>
const Api* open_optional(const std::string& name, int flags = RTLD_LOCAL) {
  try {
    return new Api{SharedLibrary(name, flags)};
  } catch (const Error&) {
    return nullptr;
  }
}

/// The path that a file has if it is in libstreamfuse's folder.
std::string beside_this_library(const std::string& name);

/// The path of another wheel's file, if this library is the Python package's and the file is there.
std::optional<std::string> in_site_packages(const std::string& name);

}  // namespace streamfuse
