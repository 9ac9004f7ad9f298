// An element is a tree of tuples, arrays and records whose leaves are numbers. These templates take
// one apart, in depth-first order, and put it together again.
#pragma once

#include <array>
#include <cstddef>
#include <streamfuse/var.hpp>
#include <tuple>
#include <type_traits>
#include <utility>

/// It is global so that lookup finds a STREAMFUSE_RECORD there as well as in the struct's namespace.
template <class Record>
struct StreamfuseRecordTag {};

namespace streamfuse::detail {

template <class MirrorType, class TieMembers>
struct RecordDescription {
  using Mirror = MirrorType;  ///< A struct with the record's member names, and traced members.
  using Tie = TieMembers;     ///< Ties the members of a record or of its mirror.
  const char* member_names;   ///< Separated by commas.
};

template <class Mirror, class Tie>
RecordDescription<Mirror, Tie> describe_record(const char* member_names, Tie /*tie*/) {
  return {member_names};
}

template <class R>
concept Record = requires { streamfuse_describe(StreamfuseRecordTag<R>{}); };

template <class M>
concept Mirror = requires { typename M::StreamfuseRecord; };

template <Record R>
using Description = decltype(streamfuse_describe(StreamfuseRecordTag<R>{}));

template <class V>
inline constexpr bool is_tuple = false;
template <class... Vs>
inline constexpr bool is_tuple<std::tuple<Vs...>> = true;
template <class A, class B>
inline constexpr bool is_tuple<std::pair<A, B>> = true;

template <class V>
inline constexpr bool is_array = std::is_array_v<V>;
template <class V, std::size_t N>
inline constexpr bool is_array<std::array<V, N>> = true;

/// V with each part that is not a tuple or an array replaced by Change<part>::type.
template <template <class> class Change, class V>
struct MapPartsTrait : Change<V> {};
template <template <class> class Change, class V>
using MapParts = typename MapPartsTrait<Change, std::remove_cvref_t<V>>::type;
template <template <class> class Change, class... Vs>
struct MapPartsTrait<Change, std::tuple<Vs...>> : std::type_identity<std::tuple<MapParts<Change, Vs>...>> {};
template <template <class> class Change, class A, class B>
struct MapPartsTrait<Change, std::pair<A, B>>
    : std::type_identity<std::pair<MapParts<Change, A>, MapParts<Change, B>>> {};
template <template <class> class Change, class V, std::size_t N>
struct MapPartsTrait<Change, std::array<V, N>> : std::type_identity<std::array<MapParts<Change, V>, N>> {};
template <template <class> class Change, class V, std::size_t N>
// NOLINTNEXTLINE(modernize-avoid-c-arrays): records have them
struct MapPartsTrait<Change, V[N]> : MapPartsTrait<Change, std::array<V, N>> {};

template <class E>
struct TracedPart {
  static_assert(Number<E>,
                "an element is a number, or a std::tuple, std::pair or std::array of elements, or a "
                "struct of them that is declared with STREAMFUSE_RECORD");
  using type = Var<E>;
};
template <Record R>
struct TracedPart<R> : std::type_identity<typename Description<R>::Mirror> {};

template <class V>
struct ElementPart : NumberOfTrait<V> {};
template <Mirror M>
struct ElementPart<M> : std::type_identity<typename M::StreamfuseRecord> {};

/// What a kernel sees of an element: Var<float> for float, and so on through its parts.
template <class E>
using Traced = MapParts<TracedPart, E>;

/// The reverse of Traced. Parts that are not traced stay as they are.
template <class V>
using ElementOf = MapParts<ElementPart, V>;

/// The members of a tuple, a record or a mirror, for std::apply.
template <class V>
decltype(auto) members(V& value) {
  if constexpr (is_tuple<std::remove_const_t<V>>) {
    return (value);
  } else {
    return typename Description<ElementOf<V>>::Tie{}(value);
  }
}

template <class V, class Visitor>
void for_each_leaf(V& value, Visitor& visitor) {
  if constexpr (Operand<std::remove_const_t<V>>) {
    visitor(value);
  } else if constexpr (is_array<std::remove_const_t<V>>) {
    for (auto& part : value) for_each_leaf(part, visitor);
  } else {
    std::apply([&](auto&... parts) { (for_each_leaf(parts, visitor), ...); }, members(value));
  }
}

template <class V>
constexpr std::size_t count_leaves() {
  using E = ElementOf<V>;
  if constexpr (is_array<E>) {
    return std::tuple_size_v<E> * count_leaves<typename E::value_type>();
  } else if constexpr (is_tuple<E>) {
    return []<std::size_t... I>(std::index_sequence<I...>) {
      return (count_leaves<std::tuple_element_t<I, E>>() + ... + 0);
    }(std::make_index_sequence<std::tuple_size_v<E>>{});
  } else if constexpr (Record<E>) {
    return count_leaves<decltype(members(std::declval<E&>()))>();
  } else {
    return is_var<Traced<E>> ? 1 : 0;
  }
}

template <class V>
using Leaves = std::array<Scalar, count_leaves<V>()>;

template <class V>
Leaves<V> flatten(const V& value) {
  Leaves<V> leaves;
  Scalar* next = leaves.data();
  auto take = [&]<class Leaf>(const Leaf& leaf) {
    *next = Var<NumberOf<Leaf>>(leaf).scalar();
    next++->must_fit = Number<Leaf>;
  };
  for_each_leaf(value, take);
  return leaves;
}

/// Builds a V, traced or not, converting each leaf to the type that V has there.
template <class V>
V unflatten(const Scalar* leaves) {
  V value{};
  auto put = [&]<class Leaf>(Leaf& leaf) {
    const Var<NumberOf<Leaf>> converted(*leaves++);
    if constexpr (is_var<Leaf>) {
      leaf = converted;
    } else {
      leaf = converted.value();
    }
  };
  for_each_leaf(value, put);
  return value;
}

template <class Target, class V>
Target convert_to(const V& value) {
  if constexpr (std::is_same_v<Target, V>) {
    return value;
  } else {
    static_assert(count_leaves<Target>() == count_leaves<V>() &&
                      (!Record<ElementOf<V>> || std::is_same_v<ElementOf<V>, ElementOf<Target>>),
                  "this value does not have the form that is expected here");
    return unflatten<Target>(flatten(value).data());
  }
}

/// The element type that has Rule<a, b> wherever A and B have the leaves a and b.
template <template <class, class> class Rule, class A, class B>
auto merge_types() {
  if constexpr (Operand<A> && Operand<B>) {
    return std::type_identity<Rule<A, B>>{};
  } else if constexpr (is_array<A> && is_array<B>) {
    using Part = decltype(merge_types<Rule, typename A::value_type, typename B::value_type>());
    return std::type_identity<std::array<typename Part::type, std::tuple_size_v<A>>>{};
  } else if constexpr (is_tuple<A> && is_tuple<B>) {
    return []<template <class...> class Tuple, class... As, template <class...> class Other, class... Bs>(
               std::type_identity<Tuple<As...>>, std::type_identity<Other<Bs...>>) {
      return std::type_identity<Tuple<typename decltype(merge_types<Rule, std::remove_cvref_t<As>,
                                                                    std::remove_cvref_t<Bs>>())::type...>>{};
    }(std::type_identity<A>{}, std::type_identity<B>{});
  } else {
    static_assert(std::is_same_v<ElementOf<A>, ElementOf<B>>, "these two values differ in form");
    return std::type_identity<ElementOf<A>>{};
  }
}

template <template <class, class> class Rule, class A, class B>
using Merged = typename decltype(merge_types<Rule, std::remove_cvref_t<A>, std::remove_cvref_t<B>>())::type;

}  // namespace streamfuse::detail
