// A launch that has yet to be given a device.
#pragma once

#include <streamfuse/model.hpp>

#include "ir/needs.hpp"
#include "runtime/data.hpp"

namespace streamfuse::place {

struct Access {
  enum class Role : std::uint8_t {
    input,   ///< Read in order, so that a part of the work needs only a part of it.
    table,   ///< Read anywhere.
    target,  ///< Written anywhere.
  };

  Access(runtime::Data& data, Role role) : data(&data), bytes(data.bytes()), role(role) {}
  /// Memory that is read only for this launch.
  Access(const void* host, std::size_t bytes, Role role) : host(host), bytes(bytes), role(role) {}

  void* handle(runtime::Leases& leases) const {
    if (data == nullptr) return leases.read(host, bytes);
    return role == Role::target ? leases.write(*data) : leases.read(*data);
  }

  runtime::Data* data = nullptr;
  const void* host = nullptr;
  std::size_t bytes;
  Role role;
  /// For `explain`, in place of data that an earlier launch has yet to make: where that would leave it.
  runtime::Device* made_on = nullptr;
  bool is_result = false;  ///< The same, for what this one would make.
};

/// It is a kernel, a sort, or else the work of some routine. Their handles count only by being null or not.
struct Task {
  Device named;
  /// For a kernel: its inputs, and then its tables.
  std::span<const Access> operands;
  std::size_t result_bytes = 0;  ///< The most that it may write, besides its targets.

  const runtime::Launch* launch = nullptr;
  const runtime::KeySort* sort = nullptr;
  const Work* routine = nullptr;

  bool result_goes_home = false;
  /// Under "auto": the device whose rounding it has to repeat, and whether it will have to be repeated.
  runtime::Device* required = nullptr;
  bool needs_one_device = false;

  Work work() const;
  ir::Needs needs() const;
  /// Launches that share compiled code have the same.
  std::uint64_t identity() const;
  /// The bytes that a GPU needs to run it whole.
  double footprint() const;
  /// Among devices that run at once.
  bool can_split() const;
  bool can_run_in_chunks() const { return routine == nullptr && !needs_host(); }
  /// Whether only the host can run it, whatever was named.
  bool needs_host() const;
  /// Apart from its features and its memory.
  bool suits(const runtime::Device& device) const;
};

}  // namespace streamfuse::place
