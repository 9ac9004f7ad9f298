// What a kernel that was built for the host and the simulator know of each other. It includes
// nothing, so that kernels build quickly.
#pragma once

namespace sim {

using Word = unsigned long long;

struct Dimension {
  unsigned x;
};

/// The thread that is running.
struct Place {
  Dimension thread;
  Dimension block;
  Dimension grid;
};

enum class WarpOp : unsigned char { shuffle_up, ballot };

/// A module has one for each kernel, named sim_entry_NAME.
struct Entry {
  int most_threads;
  int parameter_count;
  const int* parameter_sizes;
  void (*call)(const Word* arguments);
  char* shared_begin;
  char* shared_end;
};

extern Place place;

/// These let other threads run. `line` tells one call in the source from another.
void barrier(int line);
unsigned warp_op(WarpOp op, unsigned mask, unsigned value, int distance);
void pause();

}  // namespace sim
