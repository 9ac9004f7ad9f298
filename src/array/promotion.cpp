#include <algorithm>
#include <cmath>

#include "array/closures.hpp"
#include "ir/convert.hpp"
#include "ir/interpreter.hpp"

namespace streamfuse {

using namespace detail;

namespace {

int kind_rank(Type type) {
  return is_complex(type) ? 3 : is_float(type) ? 2 : static_cast<int>(is_integer(type));
}

Type float_of_size(std::size_t bytes) { return bytes <= 2 ? float16 : bytes == 4 ? float32 : float64; }

Type complex_of(Type type) { return real_type(type) == float64 ? complex128 : complex64; }

Closure conversion(Type from, Type to) {
  return compose_once({&conversion, to}, std::array{from}, [&](ir::Builder& builder, auto leaves) {
    return ir::convert(builder, leaves, from, to);
  });
}

/// On the host, so that a double among float32 arrays asks no device for fp64.
Array convert_constant(const View& view, Type from, Type to) {
  const auto leaves = view.value->leaves.view().subspan(view.first_leaf, view.leaf_count);
  if (from <= float64 && to <= float64) {
    return constant(to, std::array{ir::evaluate(Op::cast, from, to, leaves.front())}, view.layout.shape,
                    view.value->device);
  }
  const ir::Kernel none;
  const ir::Columns converted =
      ir::Interpreter(none, {}).run(conversion(from, to)->function, ir::Columns(leaves));
  return constant(to, {converted[0], converted.width()}, view.layout.shape, view.value->device);
}

void check_fits(const Array& number, Type from, Type to) {
  if (is_integer(from) && is_integer(to)) convert({weak_bits(number), 0, from, true}, to);
}

}  // namespace

Type detail::floating_type(Type type) {
  return kind_rank(type) >= 2 ? type : float_of_size(2 * size_of(type));
}

Type result_type(Type a, Type b) {
  if (kind_rank(a) < kind_rank(b)) std::swap(a, b);
  if (a == b || b == boolean) return a;
  if (kind_rank(a) >= 2) {
    const Type real = float_of_size(std::max(size_of(real_type(a)), size_of(real_type(floating_type(b)))));
    return is_complex(a) ? complex_of(real) : real;
  }
  if (is_signed(a) == is_signed(b)) return size_of(a) > size_of(b) ? a : b;
  const std::size_t bytes =
      is_signed(a) ? std::max(size_of(a), 2 * size_of(b)) : std::max(2 * size_of(a), size_of(b));
  return bytes > 8 ? float64 : integer_type(bytes, true);
}

Type detail::promote(std::span<const Array> operands, std::string_view operation) {
  std::array<std::optional<Type>, 2> by_weakness;
  for (const Array& operand : operands) {
    std::optional<Type>& type = by_weakness[static_cast<int>(is_weak(operand))];
    type = result_type(type.value_or(boolean), number_type(operand, operation));
  }
  const auto& [strong, weak] = by_weakness;
  if (!strong || !weak) return strong.value_or(weak.value_or(boolean));
  if (kind_rank(*weak) <= kind_rank(*strong)) return *strong;
  return is_complex(*weak) && is_float(*strong) ? complex_of(*strong) : *weak;
}

Type result_type(const std::vector<Array>& arrays) { return promote(arrays, "result_type"); }

bool can_cast(Type from, Type to) { return result_type(from, to) == to; }

bool isdtype(Type type, std::string_view kind) {
  if (kind == "bool") return type == boolean;
  if (kind == "signed integer") return is_signed(type);
  if (kind == "unsigned integer") return is_integer(type) && !is_signed(type);
  if (kind == "integral") return is_integer(type);
  if (kind == "real floating") return is_float(type);
  if (kind == "complex floating") return is_complex(type);
  if (kind == "numeric") return type != boolean;
  fail(ErrorKind::value, "isdtype: there is no kind '{}'", kind);
}

FloatInfo finfo(Type type) {
  if (kind_rank(type) < 2) {
    fail(ErrorKind::type, "finfo: {} is not a floating type; use iinfo", name_of(type));
  }
  if (type == float16) return {16, 0x1p-10, 65504, -65504, 0x1p-14, type};
  return visit(real_type(type), []<class T>(T) {
    using Limits = std::numeric_limits<T>;
    const auto most = static_cast<double>(Limits::max());
    return FloatInfo{8 * sizeof(T), static_cast<double>(Limits::epsilon()), most,
                     -most,         static_cast<double>(Limits::min()),     type_of<T>};
  });
}

IntegerInfo iinfo(Type type) {
  if (!is_integer(type)) fail(ErrorKind::type, "iinfo: {} is not an integer type", name_of(type));
  return {bit_width(type), highest_of(type),
          from_bits<std::int64_t>(ir::evaluate(Op::cast, type, int64, lowest_of(type))), type};
}

Array astype(const Array& x, Type type) {
  const GraphLock lock;
  const Type from = number_type(x, "astype");
  if (!x.state()->selection) {
    if (const View view = view_of(x); view.value->kind == Value::Kind::constant) {
      return convert_constant(view, from, type);
    }
  }
  return map_arrays("astype", {&x, 1}, type, conversion(from, type));
}

Array detail::as_type(const Array& array, Type type) {
  const Type from = number_type(array, "astype");
  if (from == type) return array;
  if (is_weak(array)) check_fits(array, from, type);
  return astype(array, type);
}

View detail::number_as(const Array& number, Type type) {
  const Type from = number.dtype().type();
  if (from > float64 || type > float64) return view_of(as_type(number, type));
  check_fits(number, from, type);
  Shared<Value> value = plan::make_value(Value::Kind::constant, type, {}, Device());
  value->leaves.push_back(ir::evaluate(Op::cast, from, type, weak_bits(number)));
  return {value->whole(), std::move(value)};
}

}  // namespace streamfuse
