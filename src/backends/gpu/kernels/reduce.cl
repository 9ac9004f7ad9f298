// The reduce sink, which is also the first of a scan's two passes: the total of each group's tiles.

// Tiles are added up in runs, so that a float sum's error grows slowly with their number.
#define SF_RUN 64

SF_KERNEL sf_reduce(SF_PARAMETERS) {
  const Launch launch = SF_LAUNCH;
  SF_SHARED Source source;
  SF_SHARED GroupScan group_scan;
  Total run = sf_nothing();
  Total total = sf_nothing();
  const i64 end = sf_first_tile(&launch, sf_group() + 1);
  for (i64 tile = sf_first_tile(&launch, sf_group()); tile < end; ++tile) {
    Element elements[SF_ITEMS];
    sf_evaluate(&launch, &source, tile, elements);
    Total next = sf_join_elements(&launch, elements);
#if !SF_COMMUTES
    sf_scan_group(&launch, &group_scan, next, &next);
#endif
    run = sf_join(&launch, run, next);
    if (tile % SF_RUN == SF_RUN - 1 || tile + 1 == end) {
      total = sf_join(&launch, total, run);
      run = sf_nothing();
    }
  }
#if SF_COMMUTES
  sf_scan_group(&launch, &group_scan, total, &total);
#endif
  if (sf_thread() != 0) return;
#if SF_WRITES
  ((SF_GLOBAL Total*)(control + SF_WORKSPACE))[sf_group()] = total;
#else
  sf_report(&launch, total, sf_group(), sf_groups());
#endif
}
