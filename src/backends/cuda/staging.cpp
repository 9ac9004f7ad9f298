#include "backends/cuda/staging.hpp"

#include <algorithm>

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

StagingRing::Slot& StagingRing::slot(const Context::Scope& scope, std::size_t turn) {
  Slot& chosen = slots_[turn % slots_.size()];
  if (chosen.idle == nullptr) {
    scope.check(driver().cuEventCreate(&chosen.idle, event_without_timing), "creating an event");
  }
  if (chosen.memory == nullptr) {
    scope.check(driver().cuMemHostAlloc(&chosen.memory, slot_bytes, 0), "pinning host memory");
  }
  return chosen;
}

void StagingRing::upload(const Context::Scope& scope, Address to, const char* host, std::size_t bytes) {
  const Lock lock(mutex_);
  const std::size_t chunk = chunk_size(bytes);
  for (std::size_t done = 0; done < bytes; done += chunk) {
    const std::size_t size = std::min(chunk, bytes - done);
    const Slot& next = slot(scope, next_upload_++);
    scope.check(driver().cuEventSynchronize(next.idle), "uploading");
    runtime::copy_in_parallel(next.memory, host + done, size);
    scope.check(driver().cuMemcpyHtoDAsync(to + done, next.memory, size, scope.stream()), "uploading");
    scope.check(driver().cuEventRecord(next.idle, scope.stream()), "uploading");
  }
}

/// The stream itself orders these copies after any upload that is still reading a slot.
void StagingRing::download(const Context::Scope& scope, char* host, Address from, std::size_t bytes) {
  const Lock lock(mutex_);
  const std::size_t chunk = chunk_size(bytes);
  const std::size_t chunks = (bytes + chunk - 1) / chunk;
  const auto size = [&](std::size_t index) { return std::min(chunk, bytes - (index * chunk)); };
  for (std::size_t asked = 0, taken = 0; taken < chunks; ++taken) {
    for (; asked < std::min(chunks, taken + slots_.size()); ++asked) {
      const Slot& next = slot(scope, asked);
      scope.check(
          driver().cuMemcpyDtoHAsync(next.memory, from + (asked * chunk), size(asked), scope.stream()),
          "downloading");
      scope.check(driver().cuEventRecord(next.idle, scope.stream()), "downloading");
    }
    const Slot& oldest = slot(scope, taken);
    scope.check(driver().cuEventSynchronize(oldest.idle), "waiting for the device");
    runtime::copy_in_parallel(host + (taken * chunk), oldest.memory, size(taken));
  }
}

}  // namespace streamfuse::cuda
