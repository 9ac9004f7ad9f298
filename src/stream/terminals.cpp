// The calls that run a stream.
#include <fmt/core.h>

#include "base/fail.hpp"
#include "plan/describe.hpp"
#include "runtime/data.hpp"
#include "runtime/registry.hpp"
#include "stream/execution.hpp"

namespace streamfuse::detail {

namespace {

Job collecting_job(const Pipeline& input, const DType& dtype) {
  return {input, [&](plan::Fuser& fuser) { fuser.collect(dtype); }};
}

void* make_room(const Destination& destination, std::int64_t count, const DType& dtype) {
  if (destination.resize == nullptr) {
    if (count <= destination.capacity) return destination.data;
    fail(ErrorKind::value, "write_to: the stream has {} elements, but the output has room for {}", count,
         destination.capacity);
  }
  const std::size_t bytes = byte_count(count, dtype.itemsize());
  try {
    if (bytes > runtime::host().info().memory_bytes) throw std::bad_alloc();
    return destination.resize(destination.data, count);
  } catch (const std::bad_alloc&) {
    fail(ErrorKind::memory, "to_vector: out of memory for {} elements, which take {} bytes", count, bytes);
  }
}

}  // namespace

void reduce(const Pipeline& input, std::span<Scalar> initial_then_result, const Closure& combine) {
  const Job job(input, [&](plan::Fuser& fuser) { fuser.reduce(*combine); });
  List<Bits> accumulator;
  for (const Scalar& leaf : initial_then_result) {
    if (!leaf.is_known()) fail_unknown_value();
    accumulator.push_back(leaf.bits);
  }
  accumulator.resize(job.plan.back().kernel.fold.size(), to_bits(true));
  Execution(job).reduce_into(accumulator);
  for (std::size_t leaf = 0; leaf < initial_then_result.size(); ++leaf) {
    initial_then_result[leaf].bits = accumulator[leaf];
  }
}

void summarize(const Pipeline& input, std::span<const Statistic> statistics, std::span<Scalar> results) {
  const Job job(input, [&](plan::Fuser& fuser) { fuser.summarize(statistics); });
  const ir::Fold& fold = job.plan.back().kernel.fold;
  List<Bits> accumulator = fold.identity;
  for (std::size_t leaf = 0; leaf < results.size(); ++leaf) {
    // Addition's identity is -0.0, but an empty sum is 0.0.
    if (fold.combine.code[fold.combine.results[leaf]].op == Op::add) accumulator[leaf] = 0;
  }
  Execution(job).reduce_into(accumulator);
  if (plan::needs_an_element(statistics) && accumulator.back() == 0) {
    fail(ErrorKind::value,
         "min and max need at least one element, but the stream is empty; use reduce with an initial value");
  }
  for (std::size_t leaf = 0; leaf < results.size(); ++leaf) {
    results[leaf] = {accumulator[leaf], 0, fold.type(leaf)};
  }
}

/// Each try starts again from the first element, which is right whatever the stages are. The tries before
/// the last add a seventh to its work.
std::int64_t find(const Pipeline& flags) {
  Job job(flags, [](plan::Fuser& fuser) { fuser.find(); });
  const std::int64_t size = job.size;
  const std::int64_t least = runtime::place_of(job.device).is_host() ? 1 << 12 : 1 << 18;
  int shift = 0;
  while (size >> (shift + 3) >= least) shift += 3;
  for (; shift >= 0; shift -= 3) {
    job.size = size >> shift;
    std::array<Bits, 1> first{INT64_MAX};
    Execution(job).reduce_into(first);
    if (first.front() != INT64_MAX) return from_bits<std::int64_t>(first.front());
  }
  return -1;
}

Dense to_bins(const Pipeline& input, ir::Scatter scatter, std::int64_t bins, Type type) {
  const Job job(input, [&](plan::Fuser& fuser) { fuser.scatter(scatter); });
  return {Execution(job).scatter(bins, byte_count(bins, size_of(type))), type, {bins}, bins, job.device};
}

Dense to_dense(const Pipeline& input, const DType& dtype) {
  const Job job = collecting_job(input, dtype);
  Execution::Stored stored = Execution(job).store();
  return {std::move(stored.columns.front()), dtype, {stored.count}, stored.count, job.device};
}

std::int64_t write(const Pipeline& input, const DType& dtype, Destination destination) {
  const Job job = collecting_job(input, dtype);
  const Execution execution(job);
  const bool size_is_known = !execution.kernel().filters;
  if (size_is_known) destination = {make_room(destination, execution.size(), dtype), execution.size()};
  const Execution::Stored stored =
      execution.store_for_host(execution.size() <= destination.capacity ? destination.data : nullptr);
  if (stored.count > 0 && !stored.columns.empty()) {
    stored.columns.front()->download(make_room(destination, stored.count, dtype),
                                     stored.count * dtype.itemsize());
  }
  return stored.count;
}

std::string explain(const Pipeline& input, const DType& dtype) {
  const Job job = collecting_job(input, dtype);
  const auto [placements, names] = explain_placement(job);
  return fmt::format("device: {}, because {}\n{}", names, job.reason,
                     plan::describe(job.plan, job.size, placements));
}

}  // namespace streamfuse::detail
