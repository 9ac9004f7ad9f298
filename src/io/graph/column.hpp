// Numbers whose count and type are known only once the last has been read.
#pragma once

#include <cmath>
#include <mutex>
#include <span>
#include <streamfuse/array.hpp>
#include <variant>
#include <vector>

#include "runtime/pool.hpp"

namespace streamfuse::io {

/// Below this, a double holds every integer.
inline constexpr double exact_limit = 0x1p53;

/// They are integers for as long as all of them are.
struct Column {
  void add(std::int64_t value) {
    if (reals.empty()) {
      integers.push_back(value);
    } else {
      reals.push_back(static_cast<double>(value));
    }
  }

  void add(double value) {
    if (reals.empty()) {
      if (std::abs(value) < exact_limit && value == std::trunc(value)) {
        integers.push_back(static_cast<std::int64_t>(value));
        return;
      }
      reals.assign(integers.begin(), integers.end());
    }
    reals.push_back(value);
  }

  std::vector<std::int64_t> integers;
  std::vector<double> reals;  ///< All of them, once there are any.
};

struct EdgeColumns {
  Column sources;
  Column targets;
  Column weights;
};

using Piece =
    std::variant<std::span<const std::int32_t>, std::span<const std::int64_t>, std::span<const double>>;

/// Holds pieces in the host's pooled memory, where they cost few page faults. Threads may share it.
class PieceStore {
 public:
  /// In the narrowest type. It empties the column.
  Piece keep(Column& column);

 private:
  template <class T, class From>
  Piece copy(const std::vector<From>& values);

  std::mutex mutex_;
  std::vector<runtime::Buffer> buffers_;
  std::span<char> room_;
};

/// On the CPU, in the widest of their types.
Array joined(const std::vector<Piece>& pieces);

}  // namespace streamfuse::io
