#include "backends/gpu/device.hpp"

#include <algorithm>
#include <chrono>

#include "backends/gpu/program.hpp"
#include "backends/gpu/sort.hpp"
#include "base/fail.hpp"
#include "base/settings.hpp"
#include "runtime/counters.hpp"
#include "runtime/data.hpp"

namespace streamfuse::gpu {

using runtime::tally;

namespace {

DeviceInfo completed(DeviceInfo info, const Target& target) {
  info.compute_units = target.compute_units;
  info.memory_bytes =
      std::min<std::uint64_t>(info.memory_bytes, settings().memory_limit.value_or(size_limit));
  info.largest_buffer_bytes = std::min(info.largest_buffer_bytes, info.memory_bytes);
  if (target.has_float64) info.features.emplace_back("fp64");
  if (target.has_subnormals) info.features.emplace_back("subnormals");
  if (target.has_exact_division || target.has_float64) info.features.emplace_back("exact-division");
  if (target.has_wide_atomics) info.features.emplace_back("int64-atomics");
  if (target.has_warps) info.features.emplace_back("single-pass-scan");
  return info;
}

}  // namespace

Device::Device(DeviceInfo info, const Target& target)
    : info_(completed(std::move(info), target)),
      target_(target),
      pool_({.name = info_.name,
             .largest_buffer = info_.largest_buffer_bytes,
             .capacity = info_.memory_bytes,
             .idle_limit = info_.memory_bytes / 4,
             .acquire = [this](std::size_t bytes) { return acquire_timing_start(bytes); },
             .release = [this](void* buffer) { was_forked() ? void() : release(buffer); },
             .exact = settings().exact_buffers,
             .evict = [this] { return runtime::Data::evict_from(*this); }}),
      kernels_([this](const ir::Kernel& kernel) { return compile(*this, kernel); }) {}

void* Device::acquire_timing_start(std::size_t bytes) {
  const auto before = std::chrono::steady_clock::now();
  void* const buffer = acquire(bytes);
  if (start_seconds_ == 0) {
    start_seconds_ = std::chrono::duration<double>(std::chrono::steady_clock::now() - before).count();
  }
  return buffer;
}

void Device::check_process() const {
  if (!was_forked()) return;
  fail(ErrorKind::device,
       "{} cannot be used after fork(), since the parent had opened it; use the cpu here, or start "
       "the process with spawn",
       info_.name);
}

runtime::Buffer Device::allocate(std::size_t bytes) {
  check_process();
  return pool_.allocate(bytes);
}

void Device::upload(void* to, const void* host, std::size_t bytes) {
  check_process();
  write(to, host, bytes);
  tally.bytes_uploaded += static_cast<std::int64_t>(bytes);
}

void Device::download(void* host, void* from, std::size_t bytes) {
  check_process();
  read(host, from, bytes);
  tally.bytes_downloaded += static_cast<std::int64_t>(bytes);
  ++tally.host_waits;
}

void Device::upload_aside(void* to, const void* host, std::size_t bytes) {
  check_process();
  write_aside(to, host, bytes);
  tally.bytes_uploaded += static_cast<std::int64_t>(bytes);
  ++tally.host_waits;
}

void Device::download_aside(void* host, void* from, std::size_t bytes) {
  check_process();
  read_aside(host, from, bytes);
  tally.bytes_downloaded += static_cast<std::int64_t>(bytes);
  ++tally.host_waits;
}

void Device::copy(void* to, void* from, std::size_t bytes) {
  check_process();
  copy_within(to, from, bytes);
}

runtime::Outcome Device::run(const runtime::Launch& launch) {
  check_process();
  return kernels_.find(launch.kernel)->run(launch);
}

bool Device::multiply(const runtime::MatrixProduct& product) {
  check_process();
  return multiply_by_library(product);
}

void Device::run_source(const std::string& source, const std::string& entry, std::int64_t groups,
                        int group_size, std::span<const Bits> arguments) {
  check_process();
  if (group_size < 1 || group_size > target_.largest_group || groups < 1 || groups > INT32_MAX / group_size) {
    fail(ErrorKind::value,
         "launch: {} takes groups of 1 to {} threads, and 1 to 2^31 threads in all, not {} groups of {}",
         info_.name, target_.largest_group, groups, group_size);
  }
  hand_written(source, {entry}, group_size).launch(0, groups, group_size, arguments);
}

const Module& Device::hand_written(const std::string& text, const std::vector<std::string>& entries,
                                   int group_size) {
  const Source whole = wrap_source(text, entries, target_, group_size);
  const Lock lock(mutex_);
  auto& module = hand_written_[entries.front() + whole.text];
  if (!module) {
    module = build(whole, false);
    ++tally.compiles;
  }
  return *module;
}

void Device::sort(const runtime::KeySort& sort) {
  check_process();
  sort_keys(*this, sort);
}

bool Device::can_scatter(ir::Scatter scatter, Type operand) const {
  return scatter == ir::Scatter::max ? operand == uint32 : !is_float(operand);
}

void Device::wait() {
  check_process();
  finish();
  ++tally.host_waits;
}

}  // namespace streamfuse::gpu
