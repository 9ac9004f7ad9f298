// Recording a stream.
#include <streamfuse/detail/kernel.hpp>

#include "base/fail.hpp"
#include "stream/dense.hpp"
#include "stream/node.hpp"

namespace streamfuse::detail {

using plan::StageKind;

namespace {

Shared<Node> link(Pipeline input) {
  auto node = share<Node>();
  if (input) {
    node->chosen_device = input->chosen_device;
    node->scoped_device = input->scoped_device;
    node->stays_on_host = input->stays_on_host;
    node->input = std::move(input);
  }
  if (const Device* scoped = DeviceScope::innermost()) node->scoped_device = *scoped;
  return node;
}

Pipeline link(Pipeline input, plan::Stage stage) {
  auto node = link(std::move(input));
  node->stage = std::move(stage);
  return std::move(node).as_const();
}

}  // namespace

Node::~Node() {
  // Without recursion, which a long chain would take past the end of the stack.
  while (input && input.owner()->has_one_reference()) input = std::exchange(input->input, nullptr);
}

Pipeline zip(std::span<Source> sources) {
  auto node = link(nullptr);
  for (Source& source : sources) node->sources.push_back(std::move(source));
  return std::move(node).as_const();
}

Pipeline iota(std::int64_t size) {
  if (size < 0 || size >= size_limit) {
    fail(ErrorKind::value, "iota: the size must be from 0 to 2^62, but is {}", size);
  }
  std::array sources{index_source(size)};
  return zip(sources);
}

Source index_source(std::int64_t size) {
  static const auto* const identity =
      new Closure(trace<std::int64_t, std::int64_t>([](auto index) { return index; }));
  return {.generator = *identity, .elements = {nullptr, size}};
}

Pipeline on(Pipeline input, Device device) {
  auto node = link(std::move(input));
  node->chosen_device = device;
  return std::move(node).as_const();
}

Pipeline kept_on_host(Pipeline input) {
  auto node = link(std::move(input));
  node->stays_on_host = true;
  return std::move(node).as_const();
}

Pipeline map(Pipeline input, Closure function) {
  return link(std::move(input), {StageKind::map, std::move(function)});
}

Pipeline filter(Pipeline input, Closure predicate) {
  return link(std::move(input), {StageKind::filter, std::move(predicate)});
}

Pipeline expand(Pipeline input, Closure count, Closure function) {
  return link(std::move(input), {StageKind::expand, std::move(function), std::move(count)});
}

Pipeline scan(Pipeline input, std::span<const Scalar> initial, Closure combine, bool inclusive) {
  plan::Stage stage{inclusive ? StageKind::scan : StageKind::exclusive_scan, std::move(combine)};
  for (const Scalar& leaf : initial) {
    if (!leaf.is_known()) fail_unknown_value();
    stage.initial.push_back(leaf.bits);
  }
  return link(std::move(input), std::move(stage));
}

}  // namespace streamfuse::detail
