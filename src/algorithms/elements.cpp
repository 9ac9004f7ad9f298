#include "algorithms/elements.hpp"

#include "array/evaluate.hpp"

namespace streamfuse::detail {

namespace {

/// A C++ number takes the other's type only if that holds it exactly.
Array exact_beside(const Array& x, const Array& other) {
  if (!is_weak(x)) return x;
  const Type own = x.dtype().type();
  const Type theirs = real_type(other.dtype().type());
  if (own > float64 || theirs > float64) return with_layout(x, {});
  const Bits converted = ir::evaluate(Op::cast, own, theirs, weak_bits(x));
  const auto is_negative = [](Type type, Bits bits) {
    return from_bits<double>(ir::evaluate(Op::cast, type, float64, bits)) < 0;
  };
  const bool fits = ir::evaluate(Op::cast, theirs, own, converted) == weak_bits(x) &&
                    is_negative(own, weak_bits(x)) == is_negative(theirs, converted);
  return fits ? x : with_layout(x, {});
}

/// float64 would make neighbours equal.
Type holding_both(const Array& wide, const Array& with_sign, std::string_view name) {
  if (!any(with_sign < 0)) return uint64;
  if (!any(wide > INT64_MAX)) return int64;
  fail(
      ErrorKind::type,
      "{}: no integer type holds both negative numbers and those past 2^63; convert one side with sf::astype",
      name);
}

}  // namespace

std::int64_t length_of(const Array& x, std::string_view name) {
  if (x.ndim() != 1) {
    fail(ErrorKind::value, "{}: it takes one dimension, not the shape {}; reshape it to {{-1}}", name,
         format_shape(x.shape()));
  }
  return x.size();
}

Array alongside(const Array& values, const Array& keys, std::string_view name) {
  const std::int64_t length = length_of(keys, name);
  if (values.ndim() == 0) return broadcast_to(values, {length});
  if (length_of(values, name) != length) {
    fail(ErrorKind::value, "{}: its arrays must have one length, but have {} and {}", name, length,
         values.size());
  }
  return values;
}

std::pair<Array, Array> alike(const Array& a, const Array& b, std::string_view name) {
  if (a.dtype() == b.dtype()) return {a, b};
  if (a.dtype().is_record() || b.dtype().is_record()) {
    fail(ErrorKind::type, "{}: {} cannot be compared with {}", name, a.dtype().name(), b.dtype().name());
  }
  Type type = promote(std::array{exact_beside(a, b), exact_beside(b, a)}, name);
  if (type == float64 && is_integer(a.dtype().type()) && is_integer(b.dtype().type())) {
    type = a.dtype() == uint64 ? holding_both(a, b, name) : holding_both(b, a, name);
  }
  return {as_type(a, type), as_type(b, type)};
}

Array stored(const Array& x) {
  const GraphLock lock;
  return array_of(dense_of(x));
}

Array pick(const Array& x, const Array& places) {
  const GraphLock lock;
  const Array source = flat(x);
  const Layout& layout = layout_of(source);
  const Extents& shape = layout_of(places).shape;
  return gather(with_layout(source, {shape, Extents(shape.size(), 0), layout.offset}),
                layout.strides.front() == 1 ? places : places * layout.strides.front());
}

Readable::Readable(const Array& x, Device named, place::Access::Role role) {
  const GraphLock lock;
  View view = view_of(x);
  const std::int64_t offset = std::exchange(view.layout.offset, 0);
  // Only a host handle can point inside a buffer, and only host memory has been read on return.
  const bool is_in_place = runtime::place_of(named).is_host() && view.value->kind == Value::Kind::stored &&
                           view.value->data->is_on_host() && view.value->dtype == x.dtype() &&
                           view.layout.is_all_of(view.layout.size());
  data_ = is_in_place ? view.value->data : dense_of(x).data;
  const std::size_t itemsize = x.dtype().itemsize();
  const std::size_t bytes = view.layout.size() * itemsize;
  operand_ = !is_in_place || bytes == data_->bytes()
                 ? place::Access(*data_, role)
                 : place::Access(static_cast<char*>(data_->on_host()) + (offset * itemsize), bytes, role);
}

Array relabelled(const Array& x, Device device) {
  const GraphLock lock;
  Dense dense = dense_of(x);
  dense.device = device;
  return array_of(dense);
}

Array attempt_result(const place::Attempt& attempt, const Array& result, Device named) {
  const GraphLock lock;
  attempt.adopt(*dense_of(result).data);
  return relabelled(result, named);
}

Fresh fresh(place::Attempt& attempt, const DType& dtype, std::span<const std::int64_t> shape, Device named) {
  const std::int64_t size = element_count(shape);
  const std::size_t bytes = byte_count(size, dtype.itemsize());
  const Shared<runtime::Data> data = attempt.result(attempt.memory().allocate(bytes), bytes);
  return {array_of(Dense{data, dtype, shape, size, named}), attempt.leases().write(*data)};
}

Segments segments_of(const Array& offsets, std::int64_t size, std::string_view name) {
  if (!is_integer(number_type(offsets, name))) {
    fail(ErrorKind::type, "{}: the offsets must be integers, not {}", name, offsets.dtype().name());
  }
  Segments segments{stored(as_type(offsets, int64)), length_of(offsets, name) - 1, 0};
  bool is_valid = segments.count == 0 && size == 0 && segments.offsets.item<std::int64_t>() == 0;
  if (segments.count > 0) {
    const std::array<Array, 3> operands{segments.offsets[slice(_, -1)], segments.offsets[slice(1, _)],
                                        positions(Extents{segments.count}, offsets.device())};
    Code code(operands);
    const Expr first = code.number(0);
    const Expr end = code.number(1);
    const Expr fits =
        (first >= 0) & (first <= end) & (first.equals(0) | (code.number(2) > 0)) &
        (end.equals(code.argument(size)) | (code.number(2) < code.argument(segments.count - 1)));
    const Closure length = code.finish({(end - first).where(fits, -1).id});
    const auto [shortest, longest] =
        Stream<std::int64_t>(map(zipped(operands), length)).summarize(Min{}, Max{});
    is_valid = shortest >= 0;
    segments.longest = longest;
  }
  if (!is_valid) {
    fail(ErrorKind::value,
         "{}: the offsets must rise from 0 to the length, {}, with one more than there are segments, but are "
         "{}",
         name, size, to_string(offsets));
  }
  return segments;
}

}  // namespace streamfuse::detail
