#include "backends/cuda/staging.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/fork.hpp"
#include "runtime/workers.hpp"

namespace streamfuse::cuda {

namespace {

constexpr std::size_t slot_bytes = 8 << 20;
constexpr unsigned event_without_timing = 2;

/// A copy of middling size is also cut up, so that the host's part overlaps the link's.
std::size_t chunk_size(std::size_t bytes) {
  return std::clamp<std::size_t>(bytes / 4 / 4096 * 4096, 1 << 20, slot_bytes);
}

}  // namespace

void StagingRing::prepare(const Context::Scope& scope) {
  if (stream_ != nullptr) return;
  for (Slot& each : slots_) {
    if (each.idle == nullptr) {
      scope.check(driver().cuEventCreate(&each.idle, event_without_timing), "creating an event");
    }
    if (each.memory == nullptr) {
      scope.check(driver().cuMemHostAlloc(&each.memory, slot_bytes, 0), "pinning host memory");
    }
  }
  if (order_ == Order::aside) {
    scope.check(driver().cuStreamCreate(&stream_, non_blocking_stream), "creating a stream");
  } else {
    stream_ = scope.stream();
  }
}

void StagingRing::copy_on_host(void* to, const void* from, std::size_t bytes) const {
  (order_ == Order::aside ? runtime::copy_aside : runtime::copy_in_parallel)(to, from, bytes);
}

void StagingRing::upload(const Context::Scope& scope, Address to, const char* host, std::size_t bytes) {
  std::optional<Lock> lock(mutex_);
  prepare(scope);
  const std::size_t chunk = chunk_size(bytes);
  for (std::size_t done = 0; done < bytes; done += chunk) {
    const std::size_t size = std::min(chunk, bytes - done);
    Slot& next = slot(next_turn_++);
    const Lock emptied(next.mutex);
    scope.check(driver().cuEventSynchronize(next.idle), "uploading");
    copy_on_host(next.memory, host + done, size);
    scope.check(driver().cuMemcpyHtoDAsync(to + done, next.memory, size, stream_), "uploading");
    scope.check(driver().cuEventRecord(next.idle, stream_), "uploading");
  }
  const Slot& last = slot(next_turn_ - 1);
  lock.reset();
  // If another upload records the event again first, the wait is only longer.
  if (order_ == Order::aside) scope.check(driver().cuEventSynchronize(last.idle), "uploading");
}

/// The stream itself orders these copies after any upload that is still reading a slot.
void StagingRing::download(const Context::Scope& scope, char* host, Address from, std::size_t bytes) {
  std::optional<Lock> lock(mutex_);
  prepare(scope);
  const std::size_t chunk = chunk_size(bytes);
  const std::size_t chunks = (bytes + chunk - 1) / chunk;
  const auto size = [&](std::size_t index) { return std::min(chunk, bytes - (index * chunk)); };
  const std::size_t first_turn = std::exchange(next_turn_, next_turn_ + chunks);
  std::array<std::optional<Lock>, slot_count> held;
  for (std::size_t asked = 0, taken = 0; taken < chunks; ++taken) {
    for (; asked < std::min(chunks, taken + slot_count); ++asked) {
      Slot& next = slot(first_turn + asked);
      held[asked % slot_count].emplace(next.mutex);
      scope.check(driver().cuMemcpyDtoHAsync(next.memory, from + (asked * chunk), size(asked), stream_),
                  "downloading");
      scope.check(driver().cuEventRecord(next.idle, stream_), "downloading");
    }
    if (asked == chunks) lock.reset();
    const Slot& oldest = slot(first_turn + taken);
    scope.check(driver().cuEventSynchronize(oldest.idle), "waiting for the device");
    copy_on_host(host + (taken * chunk), oldest.memory, size(taken));
    held[taken % slot_count].reset();
  }
}

}  // namespace streamfuse::cuda
