// A scan in one pass, by decoupled look-back (Merrill and Garland, 2016). It needs warps, and that
// a group which has started keeps running. Tiles are taken by ticket, so a group only ever waits
// for groups that have started.
//
// A tile publishes its own total, and later the total of everything up to its end. Each 32-bit
// piece of a total shares a 64-bit word with its status. Those words are read and written whole,
// so a total whose pieces all have one status is consistent, whatever its size, with no fence.
#define SF_PENDING 0u
#define SF_OWN_TOTAL 1u
#define SF_RUNNING_TOTAL 2u

typedef struct {
  i64 ticket;
  int nearest[SF_GROUP / SF_WARP];
#if SF_ROUNDS
  Total seen[SF_GROUP];
#endif
} LookBack;

SF_FUNCTION volatile u64* sf_status_word(const Launch* launch, i64 tile, int piece) {
  return launch->control + SF_WORKSPACE + piece * sf_groups() + tile;
}

SF_FUNCTION void sf_publish(const Launch* launch, i64 tile, u32 status, Total total) {
  const Pieces split = {total};
  SF_UNROLL for (int piece = 0; piece < SF_PIECES; ++piece) {
    *sf_status_word(launch, tile, piece) = (u64)status << 32 | split.pieces[piece];
  }
}

SF_FUNCTION u32 sf_await(const Launch* launch, i64 tile, Total* total) {
  for (;;) {
    Pieces split;
    u32 statuses = SF_PENDING;
    u32 common = SF_OWN_TOTAL | SF_RUNNING_TOTAL;
    SF_UNROLL for (int piece = 0; piece < SF_PIECES; ++piece) {
      const u64 word = *sf_status_word(launch, tile, piece);
      split.pieces[piece] = (u32)word;
      statuses |= (u32)(word >> 32);
      common &= (u32)(word >> 32);
    }
    if (statuses != SF_PENDING && statuses == common) {
      *total = split.total;
      return statuses;
    }
    __nanosleep(100);
  }
}

// The total of the tiles before this one, which is not the first. Each thread watches one of them:
// a window of one warp would let too few tiles finish in each trip to memory.
SF_FUNCTION Total sf_look_back(const Launch* launch, LookBack* shared, GroupScan* group_scan, i64 tile) {
  const int thread = sf_thread();
  const i64 watched = tile - SF_GROUP + thread;
  Total seen = sf_nothing();
  int nearest = -1;
  for (;;) {
    const bool is_running_total = watched >= 0 && sf_await(launch, watched, &seen) == SF_RUNNING_TOTAL;
    const u32 found = __ballot_sync(SF_ALL_LANES, is_running_total);
    if (thread % SF_WARP == 0)
      shared->nearest[thread / SF_WARP] = found == 0 ? -1 : thread + 31 - __clz((int)found);
#if SF_ROUNDS
    shared->seen[thread] = seen;
#endif
    sf_barrier();
    SF_UNROLL for (int warp = 0; warp < SF_GROUP / SF_WARP; ++warp) {
      if (shared->nearest[warp] >= 0) nearest = shared->nearest[warp];
    }
    if (nearest >= 0) break;
    sf_barrier();
    __nanosleep(100);
  }
#if SF_ROUNDS
  // Strictly in tile order, so that the bits do not depend on which running total was found.
  if (thread == 0) {
    seen = shared->seen[nearest];
    for (int next = nearest + 1; next < SF_GROUP; ++next) seen = sf_join(launch, seen, shared->seen[next]);
    shared->seen[0] = seen;
  }
  sf_barrier();
  return shared->seen[0];
#else
  sf_scan_group(launch, group_scan, thread >= nearest ? seen : sf_nothing(), &seen);
  return seen;
#endif
}

SF_KERNEL sf_scan(SF_PARAMETERS) {
  const Launch launch = SF_LAUNCH;
  SF_SHARED Source source;
  SF_SHARED GroupScan group_scan;
  SF_SHARED LookBack look_back;
  SF_SHARED Staging staging;
  const bool leads = sf_thread() == 0;
  if (leads) look_back.ticket = atomicAdd((u32*)(control + SF_TICKET), 1u);
  sf_barrier();
  const i64 tile = look_back.ticket;

  Element elements[SF_ITEMS];
  sf_evaluate(&launch, &source, tile, elements);
  Total all;
  const Total threads_before = sf_scan_group(&launch, &group_scan, sf_join_elements(&launch, elements), &all);

  Total before = sf_nothing();
  if (tile > 0) {
    if (leads) sf_publish(&launch, tile, SF_OWN_TOTAL, all);
    before = sf_look_back(&launch, &look_back, &group_scan, tile);
  }
  if (leads) {
    const Total running = sf_join(&launch, before, all);
    sf_publish(&launch, tile, SF_RUNNING_TOTAL, running);
    if (SF_FILTERS && tile + 1 == sf_groups()) sf_report(&launch, running, 0, 1);
  }
  sf_write_tile(&launch, &staging, tile, elements, before, threads_before, all);
}
