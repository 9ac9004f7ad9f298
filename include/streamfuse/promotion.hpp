// Questions about types. They promote as in NumPy 2, which extends the Array API's rules.
#pragma once

#include <streamfuse/array.hpp>

namespace streamfuse {

Type result_type(Type a, Type b);
/// A C++ number among them counts only by its kind.
Type result_type(const std::vector<Array>& arrays);
bool can_cast(Type from, Type to);
/// `kind` is "bool", "signed integer", "unsigned integer", "integral", "real floating", "complex floating" or
/// "numeric".
bool isdtype(Type type, std::string_view kind);

struct FloatInfo {
  int bits;
  double eps;
  double max;
  double min;
  double smallest_normal;
  Type dtype;
};
FloatInfo finfo(Type type);

struct IntegerInfo {
  int bits;
  std::uint64_t max;
  std::int64_t min;
  Type dtype;
};
IntegerInfo iinfo(Type type);

/// Always new elements. Floats saturate on their way to integers, and a complex number loses its imaginary
/// part.
Array astype(const Array& x, Type type);

}  // namespace streamfuse
