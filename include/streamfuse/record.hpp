// User structs as elements.
#pragma once

#include <cstddef>
#include <streamfuse/detail/element.hpp>
#include <streamfuse/dtype.hpp>
#include <string>
#include <vector>

/// Makes a struct usable as an element. Write it in the struct's namespace or the global one, and
/// name every member (up to 64): those left out are zero in results.
#define STREAMFUSE_RECORD(Name, ...)                                                              \
  [[maybe_unused]] inline auto streamfuse_describe(::StreamfuseRecordTag<Name>) {                 \
    struct StreamfuseMirror {                                                                     \
      using StreamfuseRecord = Name;                                                              \
      STREAMFUSE_EACH(STREAMFUSE_DECLARE_MEMBER, __VA_ARGS__)                                     \
    };                                                                                            \
    return ::streamfuse::detail::describe_record<StreamfuseMirror>(#__VA_ARGS__, [](auto& self) { \
      return ::std::tie(STREAMFUSE_EACH(STREAMFUSE_NAME_MEMBER, __VA_ARGS__));                    \
    });                                                                                           \
  }                                                                                               \
  static_assert(::std::is_trivially_copyable_v<Name>, "a record is copied as bytes")

#define STREAMFUSE_DECLARE_MEMBER(member, ...) \
  ::streamfuse::Traced<decltype(StreamfuseRecord::member)> member;
#define STREAMFUSE_NAME_MEMBER(member, ...) self.member __VA_OPT__(, )

// A macro cannot call itself, so each step leaves a call for the next rescan to find.
#define STREAMFUSE_EACH(action, ...) STREAMFUSE_RESCAN_64(STREAMFUSE_STEP(action, __VA_ARGS__))
#define STREAMFUSE_STEP(action, first, ...) \
  action(first, __VA_ARGS__) __VA_OPT__(STREAMFUSE_NEXT_STEP STREAMFUSE_CALL(action, __VA_ARGS__))
#define STREAMFUSE_NEXT_STEP() STREAMFUSE_STEP
#define STREAMFUSE_CALL ()
#define STREAMFUSE_RESCAN_64(...) \
  STREAMFUSE_RESCAN_16(STREAMFUSE_RESCAN_16(STREAMFUSE_RESCAN_16(STREAMFUSE_RESCAN_16(__VA_ARGS__))))
#define STREAMFUSE_RESCAN_16(...) \
  STREAMFUSE_RESCAN_4(STREAMFUSE_RESCAN_4(STREAMFUSE_RESCAN_4(STREAMFUSE_RESCAN_4(__VA_ARGS__))))
#define STREAMFUSE_RESCAN_4(...) \
  STREAMFUSE_RESCAN(STREAMFUSE_RESCAN(STREAMFUSE_RESCAN(STREAMFUSE_RESCAN(__VA_ARGS__))))
#define STREAMFUSE_RESCAN(...) __VA_ARGS__

namespace streamfuse {

/// An element as a kernel sees it. Build a record with `sf::Traced<Trade>{price, shares}`.
template <class Element>
using Traced = detail::Traced<Element>;

/// An element with sf::Plain leaves, to call a kernel with on the host.
template <class Element>
Traced<Element> plain(const Element& element) {
  return detail::convert_to<Traced<Element>>(element);
}

/// The element that such a call returned.
template <class V>
detail::ElementOf<V> value_of(const V& value) {
  return detail::convert_to<detail::ElementOf<V>>(value);
}

namespace detail {

/// The path of member `index`: named by a list such as "x, y", or, with none, as NumPy would.
std::string member_path(const std::string& parent, const char* member_names, std::size_t index);
std::string item_path(const std::string& parent, std::size_t index);

template <class E>
void add_fields(const E& part, const void* base, const std::string& path, std::vector<Field>& fields) {
  [[maybe_unused]] std::size_t index = 0;
  if constexpr (Number<E>) {
    const auto offset = reinterpret_cast<const char*>(&part) - static_cast<const char*>(base);
    fields.push_back({path, type_of<E>, static_cast<std::size_t>(offset)});
  } else if constexpr (is_array<E>) {
    for (const auto& item : part) add_fields(item, base, item_path(path, index++), fields);
  } else {
    const char* names = nullptr;
    if constexpr (Record<E>) names = streamfuse_describe(StreamfuseRecordTag<E>{}).member_names;
    std::apply(
        [&](const auto&... each) {
          (add_fields(each, base, member_path(path, names, index++), fields), ...);
        },
        members(part));
  }
}

template <class E>
DType make_dtype() {
  if constexpr (Number<E>) {
    return type_of<E>;
  } else if constexpr (ComplexNumber<E>) {
    return sizeof(E) == 8 ? complex64 : complex128;
  } else {
    static_assert(count_leaves<E>() > 0, "an element holds at least one number");
    const E sample{};
    std::vector<Field> fields;
    add_fields(sample, &sample, "", fields);
    return {std::move(fields), sizeof(E)};
  }
}

}  // namespace detail

template <class Element>
const DType& dtype_of() {
  // Never destroyed, so that it serves other static objects' destructors.
  static const DType* const dtype = new DType(detail::make_dtype<Element>());
  return *dtype;
}

}  // namespace streamfuse
