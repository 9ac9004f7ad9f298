// Calling LAPACK's Fortran routines.
#pragma once

#include <functional>

#include "linalg/matrix.hpp"

namespace streamfuse::linalg {

class Routine {
 public:
  /// The name lacks its type's letter: "getrf". Throws if there is no LAPACK.
  Routine(Type type, std::string_view name);

  /// Takes all the arguments but the last, INFO, which it returns. That is never negative.
  template <class... Arguments>
  int operator()(Arguments&&... arguments) const {
    constexpr std::size_t letters = (std::size_t{std::is_same_v<std::decay_t<Arguments>, char>} + ...);
    int info = 0;
    call(std::make_index_sequence<letters>(), address_of(arguments)..., &info);
    if (info < 0) refuse(-info);
    return info;
  }

 private:
  static const void* address_of(const char& letter) { return &letter; }
  static const void* address_of(const int& number) { return &number; }
  static void* address_of(Matrix& matrix) { return matrix.data(); }
  static void* address_of(std::vector<int>& numbers) { return numbers.data(); }
  /// A conversion would give the address of a temporary.
  static void address_of(const auto& other) = delete;  // NOLINT(modernize-use-equals-delete)

  template <std::size_t>
  static constexpr std::size_t letter_length = 1;

  /// Fortran takes the length of each string after the other arguments.
  template <std::size_t... Letters, class... Addresses>
  void call(std::index_sequence<Letters...> /*letters*/, Addresses... addresses) const {
    using Function = void(Addresses..., decltype(Letters)...);
    reinterpret_cast<Function*>(address_)(addresses..., letter_length<Letters>...);
  }

  [[noreturn]] void refuse(int argument) const;

  std::string symbol_;
  void* address_;
};

/// LAPACK's WORK, RWORK and IWORK. The counts are -1 when it is being asked for them.
struct Workspace {
  Matrix numbers;
  Matrix reals;
  std::vector<int> integers;
  int number_count = -1;
  int real_count = -1;
  int integer_count = -1;
};

/// Calls a routine twice: to ask how much room it wants, and with that room. `reals` and `integers` are for
/// those that do not say.
int with_workspace(Type type, const std::function<int(Workspace&)>& call, double reals = 0,
                   double integers = 0);

/// As one of LAPACK's 32-bit sizes. Throws if it is too large.
int lapack_size(double count);

}  // namespace streamfuse::linalg
