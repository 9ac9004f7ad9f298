// Element types as run-time values.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <streamfuse/detail/shared.hpp>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace streamfuse {

enum class Type : std::uint8_t {
  boolean,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float32,
  float64,
  // Only arrays have these. Kernels see a float32, or two floats.
  float16,
  complex64,
  complex128,
};

inline constexpr Type boolean = Type::boolean, int8 = Type::int8, int16 = Type::int16, int32 = Type::int32,
                      int64 = Type::int64, uint8 = Type::uint8, uint16 = Type::uint16, uint32 = Type::uint32,
                      uint64 = Type::uint64, float16 = Type::float16, float32 = Type::float32,
                      float64 = Type::float64, complex64 = Type::complex64, complex128 = Type::complex128;

template <class T>
concept Number = std::is_arithmetic_v<T> && sizeof(T) <= 8;

/// std::complex, without the time that its header takes to compile.
template <class T>
concept ComplexNumber =
    requires(T z) { z.real() + z.imag(); } && std::is_floating_point_v<typename T::value_type> &&
    sizeof(T) == 2 * sizeof(typename T::value_type) && sizeof(T) <= 16;

constexpr bool is_float(Type type) { return type >= Type::float32 && type <= Type::float16; }
constexpr bool is_complex(Type type) { return type >= Type::complex64; }
constexpr bool is_signed(Type type) { return type >= Type::int8 && type <= Type::int64; }
constexpr bool is_integer(Type type) { return type >= Type::int8 && type <= Type::uint64; }

/// The type of a complex number's parts, and any other type itself.
constexpr Type real_type(Type type) {
  return type == complex64 ? float32 : type == complex128 ? float64 : type;
}

constexpr Type integer_type(std::size_t bytes, bool with_sign) {
  const Type narrowest = with_sign ? Type::int8 : Type::uint8;
  return static_cast<Type>(static_cast<int>(narrowest) + std::countr_zero(bytes));
}

template <Number T>
inline constexpr Type type_of = std::is_same_v<T, bool>     ? Type::boolean
                                : std::is_same_v<T, float>  ? Type::float32
                                : std::is_same_v<T, double> ? Type::float64
                                                            : integer_type(sizeof(T), std::is_signed_v<T>);

/// Calls `function` with a zero of the C++ type that `type` stands for, which is not float16 or complex.
template <class Function>
constexpr auto visit(Type type, Function&& function) {
  switch (type) {
    case Type::boolean: return function(false);
    case Type::int8: return function(std::int8_t{});
    case Type::int16: return function(std::int16_t{});
    case Type::int32: return function(std::int32_t{});
    case Type::int64: return function(std::int64_t{});
    case Type::uint8: return function(std::uint8_t{});
    case Type::uint16: return function(std::uint16_t{});
    case Type::uint32: return function(std::uint32_t{});
    case Type::uint64: return function(std::uint64_t{});
    case Type::float32: return function(0.0F);
    default: break;
  }
  return function(0.0);
}

constexpr std::size_t size_of(Type type) {
  if (type == float16) return 2;
  return (is_complex(type) ? 2 : 1) * visit(real_type(type), [](auto zero) { return sizeof(zero); });
}

/// NumPy's name, such as "float32".
std::string_view name_of(Type type);

/// One number in a record. Nesting shows in the name only: "corner.x", "weights[2]".
struct Field {
  std::string name;
  Type type = Type::boolean;
  std::size_t offset = 0;

  bool operator==(const Field&) const = default;
};

/// The type of an array's elements: a number, or a record of numbers.
class DType {
 public:
  DType(Type type);
  DType(std::vector<Field> fields, std::size_t itemsize);

  std::size_t itemsize() const { return itemsize_; }
  bool is_record() const { return record_ != nullptr; }

  /// A number has one field, with no name.
  std::span<const Field> fields() const { return fields_; }

  /// Throws for a record.
  Type type() const;
  std::string name() const;

  bool operator==(const DType& other) const;

 private:
  detail::Shared<const std::vector<Field>> record_;
  std::span<const Field> fields_;
  std::size_t itemsize_;
};

}  // namespace streamfuse
