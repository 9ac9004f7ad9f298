// Every launch is given its device here.
#pragma once

#include <optional>
#include <streamfuse/error.hpp>

#include "base/share.hpp"
#include "place/chooser.hpp"
#include "place/parts.hpp"
#include "runtime/registry.hpp"

namespace streamfuse::place {

/// One attempt at a task on its route. It holds the task's operands where they are needed.
class Attempt {
 public:
  Attempt(const Task& task, const Route& route);

  /// Where its buffers are, which is the host if it is in parts.
  runtime::Device& memory() const { return leases_.device(); }
  runtime::Leases& leases() { return leases_; }
  /// The device that runs all of it, or else a team.
  runtime::Device& device() const { return *route_.device; }
  bool is_in_parts() const { return !route_.shares.empty(); }

  /// For a kernel. Done before its results are allocated, it keeps them from evicting its inputs.
  void hold_operands();
  /// The task's kernel, or another on the same operands.
  runtime::Outcome run(const ir::Kernel& kernel, std::span<void* const> outputs);
  void sort(const runtime::KeySort& sort);
  /// For a routine that the device has run.
  void count_routine(std::int64_t launches = 1);

  /// A buffer of `memory()` that it has written.
  Shared<runtime::Data> result(runtime::Buffer buffer, std::size_t bytes) const;
  void adopt(runtime::Data& result) const;

 private:
  const Task& task_;
  const Route& route_;
  runtime::Leases leases_;
  bool holds_operands_ = false;
  List<void*> handles_;
  std::unique_ptr<Parts> parts_;
};

Route route_for(const Task& task);

/// Changes the route after it has failed. False if there is no other to try.
bool reroute(const Task& task, Route& route, const Error& error);

/// `body(attempt)`, which is called again if a device turns out not to have the room or the means.
template <class Body>
auto run(const Task& task, const Body& body) {
  for (Route route = route_for(task);;) {
    try {
      Attempt attempt(task, route);
      return body(attempt);
    } catch (const Error& error) {
      if (!reroute(task, route, error)) throw;
    }
  }
}

/// The route for a named device or team, which needs no choice.
Route named_route(const Task& task);

/// The buffer that `make(memory)` gives, for an array of a named device or of "auto". What that device cannot
/// hold waits on the host.
template <class Make>
Shared<runtime::Data> make_for(Device named, std::size_t bytes, const Make& make) {
  runtime::Device& device = runtime::place_of(named);
  try {
    return share<runtime::Data>(device, make(device), bytes);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::memory || device.is_host()) throw;
  }
  return share<runtime::Data>(runtime::host(), make(runtime::host()), bytes);
}

Shared<runtime::Data> allocate_blank(Device named, std::size_t bytes);

}  // namespace streamfuse::place
