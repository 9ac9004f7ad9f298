#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <streamfuse/array.hpp>
#include <streamfuse/detail/kernel.hpp>
#include <streamfuse/detail/pipeline.hpp>
#include <string>
#include <tuple>
#include <vector>

namespace streamfuse {

namespace detail {

template <class T>
struct SumPart {
  static_assert(Number<T>, "a record has no room for 64-bit sums: map it to a tuple, or use reduce");
  using Integer =
      std::conditional_t<std::is_signed_v<T> || std::is_same_v<T, bool>, std::int64_t, std::uint64_t>;
  using type = std::conditional_t<std::floating_point<T>, T, Integer>;
};

template <class T>
struct Ordered {
  static_assert(Number<T>, "min and max take a stream of numbers: use reduce for other elements");
  using type = T;
};

/// The initial value of a reduce or a scan, in the accumulator's types.
template <class Accumulator, class Initial>
Leaves<Accumulator> initial_leaves(const Initial& initial) {
  return flatten(convert_to<Traced<Accumulator>>(initial));
}

}  // namespace detail

/// What Stream::summarize can compute.
struct Sum {
  static constexpr auto statistic = detail::Statistic::sum;
  template <class T>
  using Of = detail::MapParts<detail::SumPart, T>;
};
struct Count {
  static constexpr auto statistic = detail::Statistic::count;
  template <class T>
  using Of = std::int64_t;
};
struct Min {
  static constexpr auto statistic = detail::Statistic::min;
  template <class T>
  using Of = typename detail::Ordered<T>::type;
};
struct Max {
  static constexpr auto statistic = detail::Statistic::max;
  template <class T>
  using Of = typename detail::Ordered<T>::type;
};

/// A recipe for a sequence of T. A stage traces its lambdas at once and returns a new stream;
/// nothing runs until a terminal call, which can be repeated. Order is always kept.
template <class T>
class [[nodiscard]] Stream {
  template <class Initial>
  using Accumulator = detail::Merged<detail::CommonNumber, detail::ElementOf<Initial>, T>;

 public:
  using value_type = T;

  explicit Stream(detail::Pipeline pipeline) : pipeline_(std::move(pipeline)) {}

  /// Runs the whole stream on `device`.
  Stream on(Device device) const { return Stream(detail::on(pipeline_, device)); }

  template <class F>
  auto map(F&& function) const {
    using Result = detail::ResultOf<F, T>;
    return Stream<Result>(detail::map(pipeline_, detail::trace_stage<Result, T>(function)));
  }

  template <class F>
  Stream filter(F&& predicate) const {
    return Stream(detail::filter(pipeline_, detail::trace_stage<bool, T>(predicate)));
  }

  /// Emits function(item, rank) for each int64 rank below count(item).
  template <class Counter, class F>
  auto expand(Counter&& count, F&& function) const {
    using Number = detail::ResultOf<Counter, T>;
    static_assert(std::integral<Number>, "expand's count is an integer: use sf::cast");
    using Result = detail::ResultOf<F, T, std::int64_t>;
    return Stream<Result>(detail::expand(pipeline_, detail::trace_stage<Number, T>(count),
                                         detail::trace_stage<Result, T, std::int64_t>(function)));
  }

  /// Running results of an associative operator: initial∘x0, initial∘x0∘x1, ...
  template <class Initial, class F>
  auto scan(const Initial& initial, F&& combine) const {
    return make_scan(initial, combine, true);
  }

  /// initial, initial∘x0, ..., with as many elements as the input.
  template <class Initial, class F>
  auto exclusive_scan(const Initial& initial, F&& combine) const {
    return make_scan(initial, combine, false);
  }

  /// initial∘x0∘x1∘..., for an associative operator.
  template <class Initial, class F>
  auto reduce(const Initial& initial, F&& combine) const {
    using Result = Accumulator<Initial>;
    auto leaves = detail::initial_leaves<Result>(initial);
    detail::reduce(pipeline_, leaves, detail::trace_operator<Result>(combine));
    return detail::unflatten<Result>(leaves.data());
  }

  /// Several results from one pass: `auto [sum, peak] = s.summarize(sf::Sum{}, sf::Max{});`
  template <class... Statistics>
  auto summarize(Statistics... /*which*/) const {
    using Result = std::tuple<typename Statistics::template Of<T>...>;
    detail::Leaves<Result> leaves;
    detail::summarize(pipeline_, std::array{Statistics::statistic...}, leaves);
    return detail::unflatten<Result>(leaves.data());
  }

  /// Integers are summed in 64 bits; tuples and arrays member by member.
  auto sum() const { return std::get<0>(summarize(Sum{})); }
  std::int64_t count() const { return std::get<0>(summarize(Count{})); }

  /// NaN if any element is. They throw if there are no elements.
  T min() const { return std::get<0>(summarize(Min{})); }
  T max() const { return std::get<0>(summarize(Max{})); }

  std::vector<T> to_vector() const {
    return detail::fill_vector<T>([&](auto to) { detail::write(pipeline_, dtype_of<T>(), to); });
  }

  /// Leaves the result on the device that made it.
  Array to_array() const { return detail::to_array(pipeline_, dtype_of<T>()); }

  /// The same, so that a stream can be given to whatever takes an array.
  operator Array() const { return to_array(); }

  /// Writes to the start of `output`, which may overlap an input, and returns how many elements
  /// there were. If it throws, as when they do not fit, `output` is unchanged.
  std::int64_t write_to(std::span<T> output) const {
    return detail::write(pipeline_, dtype_of<T>(), {output.data(), std::ssize(output)});
  }

  const detail::Pipeline& pipeline() const { return pipeline_; }

 private:
  template <class Initial, class F>
  auto make_scan(const Initial& initial, F& combine, bool inclusive) const {
    using Result = Accumulator<Initial>;
    return Stream<Result>(detail::scan(pipeline_, detail::initial_leaves<Result>(initial),
                                       detail::trace_operator<Result>(combine), inclusive));
  }

  detail::Pipeline pipeline_;
};

namespace detail {

template <class R>
HostElements elements_of(const void* range) {
  const std::span elements(*static_cast<const R*>(range));
  return {elements.data(), std::ssize(elements)};
}

template <class T, class R>
Source make_source(R&& input) {
  using Input = std::remove_cvref_t<R>;
  if constexpr (std::derived_from<Input, Array>) {
    return source_of(input, dtype_of<T>());
  } else {
    static_assert(std::is_same_v<T, ValueOf<R>>,
                  "the range has another element type: convert it with map and sf::cast");
    if constexpr (std::ranges::enable_borrowed_range<Input>) {
      return {.dtype = &dtype_of<T>(), .elements = elements_of<Input>(&input)};
    } else if constexpr (std::is_lvalue_reference_v<R>) {
      return {.dtype = &dtype_of<T>(), .container = &input, .elements_of = &elements_of<Input>};
    } else {
      return source_of(asarray(input, Device()), dtype_of<T>());
    }
  }
}

template <class R>
concept Input = Range<R> || std::derived_from<std::remove_cvref_t<R>, Array>;

}  // namespace detail

/// A stream of arrays or ranges with the given element types. Several inputs, of one length, are
/// zipped into tuples. An lvalue range is borrowed; a temporary container is copied.
template <class... Ts, detail::Input... Inputs>
  requires(sizeof...(Ts) > 0 && sizeof...(Ts) == sizeof...(Inputs))
auto stream(Inputs&&... inputs) {
  using Zipped = std::tuple<Ts...>;
  using Element = std::conditional_t<sizeof...(Ts) == 1, std::tuple_element_t<0, Zipped>, Zipped>;
  std::array sources{detail::make_source<Ts>(std::forward<Inputs>(inputs))...};
  return Stream<Element>(detail::zip(sources));
}

/// The same for contiguous ranges alone, whose element types are known.
template <int = 0, detail::Range... Ranges>
  requires(sizeof...(Ranges) > 0)
auto stream(Ranges&&... ranges) {
  return stream<detail::ValueOf<Ranges>...>(std::forward<Ranges>(ranges)...);
}

/// 0, 1, ..., size - 1.
inline Stream<std::int64_t> iota(std::int64_t size) { return Stream<std::int64_t>(detail::iota(size)); }

/// The kernels that collecting the stream would run, the bytes that they move, and where and why.
template <class T>
std::string explain(const Stream<T>& stream) {
  return detail::explain(stream.pipeline(), dtype_of<T>());
}

}  // namespace streamfuse
