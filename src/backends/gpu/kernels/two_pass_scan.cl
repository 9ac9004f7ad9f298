// A scan for devices whose groups cannot wait for each other: sf_reduce has left each group's total.

SF_KERNEL sf_scan(SF_PARAMETERS) {
  const Launch launch = SF_LAUNCH;
  SF_SHARED Source source;
  SF_SHARED GroupScan group_scan;
  SF_SHARED Staging staging;

  const int earlier_groups = (int)sf_group();
  const int share = (earlier_groups + SF_GROUP - 1) / SF_GROUP;
  Total before = sf_nothing();
  for (int group = sf_thread() * share; group < (sf_thread() + 1) * share && group < earlier_groups;
       ++group) {
    before = sf_join(&launch, before, ((SF_GLOBAL Total*)(control + SF_WORKSPACE))[group]);
  }
  sf_scan_group(&launch, &group_scan, before, &before);
  sf_barrier();

  const i64 end = sf_first_tile(&launch, sf_group() + 1);
  for (i64 tile = sf_first_tile(&launch, sf_group()); tile < end; ++tile) {
    Element elements[SF_ITEMS];
    sf_evaluate(&launch, &source, tile, elements);
    Total all;
    const Total threads_before =
        sf_scan_group(&launch, &group_scan, sf_join_elements(&launch, elements), &all);
    sf_write_tile(&launch, &staging, tile, elements, before, threads_before, all);
    before = sf_join(&launch, before, all);
  }
  if (SF_FILTERS && sf_thread() == 0 && end == sf_tiles(&launch)) sf_report(&launch, before, 0, 1);
}
