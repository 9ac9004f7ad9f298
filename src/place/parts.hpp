// Running one launch over host memory in parts: on several devices, or on one that cannot hold it all.
#pragma once

#include <vector>

#include "place/share.hpp"
#include "runtime/data.hpp"

namespace streamfuse::place {

/// The elements are dealt out in rounds, each with a part for every share, so that uneven work is shared
/// evenly. A GPU has three lanes, each a thread with buffers of its own, so one uploads while another
/// computes and the third downloads.
class Parts {
 public:
  /// Takes all the room that it needs on the devices. The launch gives only the kernel and the sizes.
  Parts(const runtime::Launch& launch, std::span<runtime::Data* const> tables, std::span<const Share> shares);

  /// Its inputs and outputs are host memory that does not overlap. It may have another kernel than the
  /// first, on the same inputs and tables, and each element then goes to the same device.
  runtime::Outcome run(const runtime::Launch& launch);

  struct Lane {
    runtime::Device* device;
    std::size_t share;
    std::int64_t first_round;
    std::int64_t round_step;
    List<void*, 4> tables{};
    /// The host's lane has only those that it cannot do without.
    std::vector<runtime::Buffer> inputs{};
    std::vector<runtime::Buffer> outputs{};
  };

 private:
  void make_lanes(const runtime::Launch& launch, std::span<runtime::Data* const> tables);
  /// Where a share's part starts in a round of this length.
  std::int64_t edge(std::size_t share, std::int64_t length) const;

  std::span<const Share> shares_;
  std::int64_t round_length_;
  List<void*, 4> host_tables_;
  std::list<runtime::Leases> leases_;
  std::vector<Lane> lanes_;
};

/// The tables that a fold's operator reads, where the host can; null for the others.
List<void*, 4> tables_for_fold(const ir::Kernel& kernel, std::span<runtime::Data* const> tables,
                               runtime::Leases& host);

}  // namespace streamfuse::place
