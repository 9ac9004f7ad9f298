#include "linalg/lapack.hpp"

#include "base/fail.hpp"
#include "runtime/registry.hpp"

namespace streamfuse::linalg {
namespace {

char letter_of(Type type) {
  switch (type) {
    case Type::float32: return 's';
    case Type::float64: return 'd';
    case Type::complex64: return 'c';
    default: return 'z';
  }
}

/// A size that comes back as a float32 may have been rounded down.
double asked_size(const Matrix& answer) { return answer(0).real() * (1 + 0x1p-22); }

}  // namespace

Routine::Routine(Type type, std::string_view name)
    : symbol_(fmt::format("{}{}_", letter_of(type), name)),
      address_(runtime::host().lapack_routine(symbol_)) {}

void Routine::refuse(int argument) const {
  fail(ErrorKind::value, "linalg: LAPACK's {} refused its argument {}", symbol_, argument);
}

int with_workspace(Type type, const std::function<int(Workspace&)>& call, double reals, double integers) {
  Workspace asked{Matrix(type, 1), Matrix(real_type(type), 1), {0}};
  call(asked);
  const int number_count = lapack_size(std::max(1.0, asked_size(asked.numbers)));
  const int real_count = lapack_size(std::max({1.0, reals, asked_size(asked.reals)}));
  const int integer_count = std::max({1, lapack_size(integers), asked.integers.front()});
  Workspace room{Matrix(type, number_count),
                 Matrix(real_type(type), real_count),
                 std::vector<int>(integer_count),
                 number_count,
                 real_count,
                 integer_count};
  return call(room);
}

int lapack_size(double count) {
  if (count > INT32_MAX) {
    fail(ErrorKind::value, "linalg: LAPACK's sizes have 32 bits, but this matrix needs one of {:.0f}", count);
  }
  return static_cast<int>(count);
}

}  // namespace streamfuse::linalg
