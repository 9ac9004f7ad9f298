#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace streamfuse {

enum class ErrorKind : std::uint8_t { value, type, index, memory, device, file, singular, interrupted };

/// Everything that the library throws. The library stays usable afterwards.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  ErrorKind kind() const { return kind_; }

 private:
  ErrorKind kind_;
};

}  // namespace streamfuse
