// Running one launch over host memory in parts: on several devices, or on one that cannot hold it all.
#pragma once

#include <vector>

#include "place/lane.hpp"
#include "place/share.hpp"

namespace streamfuse::place {

/// The elements are dealt out in rounds, each with a part for every share, so that uneven work is shared
/// evenly. A GPU has three lanes, each a thread with buffers of its own, so one uploads while another
/// computes and the third downloads.
class Parts {
 public:
  /// Takes all the room that it needs on the devices. The launch gives only the kernel and the sizes.
  Parts(const runtime::Launch& launch, std::span<const Access> tables, std::span<const Share> shares);

  /// Its inputs and outputs are host memory that does not overlap. It may have another kernel than the
  /// first, on the same inputs and tables, and each element then goes to the same device.
  runtime::Outcome run(const runtime::Launch& launch);

 private:
  void make_lanes(const runtime::Launch& launch, std::span<const Access> tables);
  std::int64_t lanes_of(const runtime::Device& device) const;
  /// For each lane of the smallest GPU.
  double room() const;
  std::int64_t choose_round_length(const runtime::Launch& launch) const;
  /// Where a share's part starts in a round of this length.
  std::int64_t edge(std::size_t share, std::int64_t length) const;

  std::span<const Share> shares_;
  const DeviceInfo& smallest_;
  std::list<runtime::Leases> leases_;
  List<void*, 4> host_tables_;
  Windows windows_;
  std::int64_t round_length_;
  std::vector<Lane> lanes_;
};

/// The tables that a fold's operator reads, where the host can; null for the others.
List<void*, 4> tables_for_fold(const ir::Kernel& kernel, std::span<const Access> tables,
                               runtime::Leases& host);

}  // namespace streamfuse::place
