// The tables of a launch in parts. Of one that is too large for a GPU, or is written, each part has only a
// window: the run that it can touch.
#pragma once

#include <optional>

#include "place/task.hpp"
#include "plan/reach.hpp"

namespace streamfuse::place {

class Windows {
 public:
  /// `memory` is that of the smallest GPU.
  Windows(const runtime::Launch& launch, std::span<const Access> tables, double memory,
          runtime::Leases& host);

  /// By slot.
  std::span<const bool> slides() const { return slides_; }
  bool are_written() const { return are_written_; }
  /// Of the tables that every device holds whole.
  double whole_bytes() const { return whole_bytes_; }

  /// The bytes that each window needs in rounds of this length. Nothing if they would pass `room` in all.
  std::optional<List<std::size_t, 4>> sizes_for(std::int64_t round_length, double room) const;

  struct Window {
    std::size_t slot;
    std::int64_t first;  ///< In elements.
    void* host;
    std::size_t bytes;
    bool is_written;
  };
  List<Window, 4> of_part(std::int64_t first, std::int64_t end) const;

 private:
  const runtime::Launch& launch_;
  List<std::int64_t, 4> lengths_;
  List<bool> slides_;
  List<void*, 4> on_host_;
  bool are_written_ = false;
  double whole_bytes_ = 0;
};

}  // namespace streamfuse::place
