// A scan for groups of one thread, as on a CPU, which writes straight to the outputs. sf_reduce has
// left each group's total.

#define SF_WRITE_OUTPUT(name, type, width, alignment) \
  for (int word = 0; word < width; ++word) launch.name[slot * width + word] = output.name[word];

SF_KERNEL sf_scan(SF_PARAMETERS) {
  const Launch launch = SF_LAUNCH;
  SF_SHARED Source source;
  const SF_GLOBAL Total* totals = (SF_GLOBAL Total*)(control + SF_WORKSPACE);
  Total before = sf_nothing();
  for (i64 group = 0; group < sf_group(); ++group) before = sf_join(&launch, before, totals[group]);
  const Total after = sf_join(&launch, before, totals[sf_group()]);

  const i64 end = sf_first_tile(&launch, sf_group() + 1);
  i64 tile = sf_first_tile(&launch, sf_group());
#if SF_FILTERS
  if (end == sf_tiles(&launch)) sf_report(&launch, after, 0, 1);
  i64 slot = before.kept;
  const i64 end_slot = after.kept;
#else
  i64 slot = tile * SF_TILE;
  const i64 end_slot = size;
#endif

  for (; tile < end && slot < end_slot; ++tile) {
    Element elements[SF_ITEMS];
    sf_evaluate(&launch, &source, tile, elements);
#if SF_FOLDS
    // A fold that rounds starts afresh in each tile, so that its error grows slowly.
    Fold within = SF_ROUNDS ? sf_identity() : before.fold;
#endif
    const int count = sf_tile_size(&launch, tile);
    for (int item = 0; item < count && (!SF_FILTERS || slot < end_slot); ++item) {
      Element element = elements[item];
#if SF_FOLDS
      const Fold next = sf_combine(&launch, within, element.fold);
      element.fold = SF_INCLUSIVE ? next : within;
      if (SF_ROUNDS) element.fold = sf_combine(&launch, before.fold, element.fold);
      within = next;
#endif
#if SF_FILTERS
      const i64 keep = element.keep;
#else
      const i64 keep = 1;
#endif
      // What is not kept is written too, and then overwritten: a CPU would guess the branch wrongly.
      if (keep || SF_HARMLESS_FINISH) {
        const Output output = sf_finish(&launch, element);
        SF_OUTPUTS(SF_WRITE_OUTPUT)
      }
      slot += keep;
    }
#if SF_FOLDS
    before.fold = SF_ROUNDS ? sf_combine(&launch, before.fold, within) : within;
#endif
  }
}
