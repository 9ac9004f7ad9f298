// A store that scatters: each element is folded into one bin of a table, by 32-bit atomics. If the table
// fits, each group keeps its own in local memory and adds that at the end.

// The carry from the low half follows it, which is exact once all have finished.
#define SF_ADD_WIDE(halves, value)                                   \
  {                                                                  \
    const u32 low = (u32)(value);                                    \
    const u32 carry = (u32)(sf_atomic_add(halves, low) + low) < low; \
    const u32 high = (u32)((u64)(value) >> 32) + carry;              \
    if (high != 0) sf_atomic_add(halves + 1, high);                  \
  }

#if SF_SCATTER_MAX
#define SF_INTO_TABLE(bin, value) sf_atomic_max(output0 + bin, (u32)(value))
#else
#define SF_INTO_TABLE(bin, value) SF_ADD_WIDE(output0 + 2 * (i64)bin, value)
#endif

#if SF_SCATTER_COUNT
#define SF_OPERAND(output) 1u
#else
#define SF_OPERAND(output) output.output1[0]
#endif

// Words for each bin in local memory. No group counts 2^32 elements.
#define SF_CELL (SF_SCATTER_COUNT || SF_SCATTER_MAX ? 1 : 2)

SF_FUNCTION void sf_into_cells(SF_LOCAL u32* cells, Output output) {
  cells += SF_CELL * output.output0[0];
#if SF_SCATTER_COUNT && SF_GROUP == 1
  ++*cells;
#elif SF_SCATTER_COUNT
  sf_atomic_add(cells, 1u);
#elif SF_SCATTER_MAX
  sf_atomic_max(cells, SF_OPERAND(output));
#else
  SF_ADD_WIDE(cells, SF_OPERAND(output))
#endif
}

SF_KERNEL sf_scatter(SF_PARAMETERS) {
  const Launch launch = SF_LAUNCH;
  SF_SHARED Source source;
  SF_SHARED u32 cells[SF_CELLS];
  const int own_bins = bins <= SF_CELLS / SF_CELL ? (int)bins : 0;
  for (int cell = sf_thread(); cell < own_bins * SF_CELL; cell += SF_GROUP) cells[cell] = 0;
  sf_barrier();

  const i64 end = sf_first_tile(&launch, sf_group() + 1);
  for (i64 tile = sf_first_tile(&launch, sf_group()); tile < end; ++tile) {
    Element elements[SF_ITEMS];
    sf_evaluate(&launch, &source, tile, elements);
    SF_UNROLL for (int item = 0; item < SF_ITEMS; ++item) {
      const Output output = sf_finish(&launch, elements[item]);
      const u32 bin = output.output0[0];
      if (sf_position(item) >= sf_tile_size(&launch, tile) || bin >= bins) continue;
      if (own_bins > 0) {
        sf_into_cells(cells, output);
      } else {
        SF_INTO_TABLE(bin, SF_OPERAND(output));
      }
    }
  }
  sf_barrier();

  for (int bin = sf_thread(); bin < own_bins; bin += SF_GROUP) {
    const u64 value =
        cells[SF_CELL * bin] | (SF_CELL == 2 ? (u64)cells[SF_CELL * bin + SF_CELL - 1] << 32 : 0);
    if (value != 0) SF_INTO_TABLE(bin, value);
  }
}
