// Kernels of rows: each team of SF_TEAM neighbouring threads runs the body for one row.

#define sf_member() (sf_thread() % SF_TEAM)

// Leaves the team's total in each member's `own`. `combined` is in terms of `other`,
// which holds the bits of another member's value.
#define SF_ACROSS(own, bits, combined)                   \
  for (int reach = SF_TEAM / 2; reach > 0; reach /= 2) { \
    cells[sf_thread()] = bits;                           \
    sf_barrier();                                        \
    const u64 other = cells[sf_thread() ^ reach];        \
    own = combined;                                      \
    sf_barrier();                                        \
  }

SF_FUNCTION int sf_row(const Launch* launch, SF_LOCAL u64* cells, i64 row, int is_live);

// A team past the last row repeats it without storing, so that every thread reaches every barrier.
SF_KERNEL sf_rows(SF_PARAMETERS) {
  const Launch launch = SF_LAUNCH;
  SF_SHARED u64 cells[SF_GROUP];
  const int teams = SF_GROUP / SF_TEAM;
  for (i64 tile = sf_group() * tiles_per_group;
       tile < (sf_group() + 1) * tiles_per_group && tile * teams < size; ++tile) {
    const i64 row = tile * teams + sf_thread() / SF_TEAM;
    sf_row(&launch, cells, row < size ? row : size - 1, row < size);
  }
}
