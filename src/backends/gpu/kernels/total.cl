// Totals of runs of elements, and their scan across a group.

typedef struct {
#if SF_FILTERS
  i64 kept;
#endif
#if SF_FOLDS
  Fold fold;
#endif
} Total;

SF_FUNCTION Total sf_total_of(Element element) {
  Total total;
#if SF_FILTERS
  total.kept = element.keep;
#endif
#if SF_FOLDS
  total.fold = element.fold;
#endif
  return total;
}

SF_FUNCTION Total sf_nothing(void) { return sf_total_of(sf_blank()); }

SF_FUNCTION Total sf_join(const Launch* launch, Total earlier, Total later) {
#if SF_FILTERS
  earlier.kept += later.kept;
#endif
#if SF_FOLDS
  earlier.fold = sf_combine(launch, earlier.fold, later.fold);
#endif
  return earlier;
}

// One thread's elements. A tree, where the order is free, has more to do at once and rounds less.
SF_FUNCTION Total sf_join_elements(const Launch* launch, const Element* elements) {
#if SF_COMMUTES && SF_FOLDS
  Total totals[SF_ITEMS];
  SF_UNROLL for (int item = 0; item < SF_ITEMS; ++item) totals[item] = sf_total_of(elements[item]);
  _Pragma("unroll") for (int level = 1; level <= SF_LOG_ITEMS; ++level) {
    const int reach = SF_ITEMS >> level;
    SF_UNROLL for (int item = 0; item < reach; ++item) totals[item] =
        sf_join(launch, totals[item], totals[item + reach]);
  }
  return totals[0];
#else
  Total total = sf_total_of(elements[0]);
  SF_UNROLL for (int item = 1; item < SF_ITEMS; ++item) total =
      sf_join(launch, total, sf_total_of(elements[item]));
  return total;
#endif
}

// Result `index` of `count`, where the host reads it.
SF_FUNCTION void sf_report(const Launch* launch, Total total, i64 index, i64 count) {
#if SF_FILTERS
  launch->control[SF_KEPT] = (u64)total.kept;
#endif
#if SF_FOLDS
  sf_write_fold(total.fold, launch->control + SF_RESULTS + index, count);
#endif
}

#if SF_WARP

#define SF_ALL_LANES 0xffffffffu
#define SF_PIECES ((int)((sizeof(Total) + 3) / 4))

typedef union {
  Total total;
  u32 pieces[SF_PIECES];
} Pieces;

typedef struct {
  Total warps[SF_GROUP / SF_WARP];
} GroupScan;

SF_FUNCTION Total sf_from_lower_lane(Total total, int distance) {
  Pieces moved = {total};
  SF_UNROLL for (int piece = 0; piece < SF_PIECES; ++piece) {
    moved.pieces[piece] = __shfl_up_sync(SF_ALL_LANES, moved.pieces[piece], distance);
  }
  return moved.total;
}

// Returns the total of the threads before this one, and sets `all` to that of the whole group.
SF_FUNCTION Total sf_scan_group(const Launch* launch, SF_LOCAL GroupScan* shared, Total own, Total* all) {
  const int lane = sf_thread() % SF_WARP;
  const int warp = sf_thread() / SF_WARP;
  SF_UNROLL for (int distance = 1; distance < SF_WARP; distance *= 2) {
    const Total earlier = sf_from_lower_lane(own, distance);
    if (lane >= distance) own = sf_join(launch, earlier, own);
  }
  const Total lower_lanes = sf_from_lower_lane(own, 1);
  if (lane == SF_WARP - 1) shared->warps[warp] = own;
  sf_barrier();

  Total before = sf_nothing();
  *all = shared->warps[0];
  for (int other = 1; other < SF_GROUP / SF_WARP; ++other) {
    if (other == warp) before = *all;
    *all = sf_join(launch, *all, shared->warps[other]);
  }
  sf_barrier();
  return lane == 0 ? before : sf_join(launch, before, lower_lanes);
}

#else

// With no shuffles, a few threads each rake over a row of local memory. The spare column keeps the
// rows in different banks, and ends up with the total of the rows before.
#define SF_ROW (SF_GROUP < 16 ? SF_GROUP : 16)
#define SF_ROWS (SF_GROUP / SF_ROW)

typedef struct {
  Total cells[SF_ROWS][SF_ROW + 1];
  Total all;
} GroupScan;

SF_FUNCTION Total sf_rake(const Launch* launch, SF_LOCAL Total* cell, Total before) {
  const Total own = *cell;
  *cell = before;
  return sf_join(launch, before, own);
}

SF_FUNCTION Total sf_scan_group(const Launch* launch, SF_LOCAL GroupScan* shared, Total own, Total* all) {
#if SF_GROUP == 1
  *all = own;
  return sf_nothing();
#else
  const int thread = sf_thread();
  shared->cells[thread / SF_ROW][thread % SF_ROW] = own;
  sf_barrier();
  if (thread < SF_ROWS) {
    Total row = sf_nothing();
    for (int column = 0; column < SF_ROW; ++column)
      row = sf_rake(launch, &shared->cells[thread][column], row);
    shared->cells[thread][SF_ROW] = row;
  }
  sf_barrier();
  if (thread == 0) {
    Total rows = sf_nothing();
    for (int row = 0; row < SF_ROWS; ++row) rows = sf_rake(launch, &shared->cells[row][SF_ROW], rows);
    shared->all = rows;
  }
  sf_barrier();
  *all = shared->all;
  return sf_join(launch, shared->cells[thread / SF_ROW][SF_ROW],
                 shared->cells[thread / SF_ROW][thread % SF_ROW]);
#endif
}

#endif
