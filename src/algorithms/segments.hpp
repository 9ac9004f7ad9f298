// Reducing irregular segments.
#pragma once

#include "algorithms/elements.hpp"

namespace streamfuse::detail {

/// A reducer that is an associative operator, made ready for some values.
struct Folding {
  /// `type` is that of a built-in operator's results. By default it is as for sf::sum or sf::min.
  Folding(const Array& input, const Reducer& how, std::string_view name, OptionalType type = {});

  Array values;   ///< In the accumulator's type.
  Array initial;  ///< It has no dimensions.
  Closure combine;
  DType result;
};

/// Values may narrow, but throws if they would change their kind.
void check_kind(Type from, Type to, std::string_view name);

/// An array of the accumulator's type, as the results'.
inline Array as_result(const Array& totals, const Folding& folding) {
  return totals.dtype() == folding.result ? totals : as_type(totals, folding.result.type());
}

/// Each segment's values are combined, in order, into its element of `initial`, which broadcasts.
Array fold_segments(const Folding& folding, const Segments& segments, const Array& initial);

}  // namespace streamfuse::detail
