// The scan sink, within one tile. Outputs pass through local memory, so that they leave in order
// and coalesced whichever elements are kept.

// A spare word in each 32 keeps threads' consecutive runs in different banks.
#define SF_PADDED(word) ((word) + (word) / 32)
#define SF_STAGE(name, type, width, alignment) type name[SF_PADDED(SF_TILE * width)];

typedef struct {
  SF_OUTPUTS(SF_STAGE)
} Staging;

#define SF_STAGE_WORDS(name, type, width, alignment)                   \
  SF_UNROLL for (int word = 0; word < width; ++word) {                 \
    staging->name[SF_PADDED(slot * width + word)] = output.name[word]; \
  }

#define SF_WRITE_STAGED(name, type, width, alignment)                    \
  for (u32 word = sf_thread(); word < count * width; word += SF_GROUP) { \
    launch->name[first * width + word] = staging->name[SF_PADDED(word)]; \
  }

// The totals are those of the earlier tiles, of this tile's earlier threads, and of this tile.
SF_FUNCTION void sf_write_tile(const Launch* launch, SF_LOCAL Staging* staging, i64 tile,
                               const Element* elements, Total tiles_before, Total threads_before, Total all) {
#if SF_FILTERS
  const i64 first = tiles_before.kept;
  const u32 count = (u32)all.kept;
  u32 slot = (u32)threads_before.kept;
#else
  const i64 first = tile * SF_TILE;
  const u32 count = sf_tile_size(launch, tile);
  u32 slot = sf_position(0);
#endif
#if SF_FOLDS
  Fold prefix = sf_combine(launch, tiles_before.fold, threads_before.fold);
#endif
  SF_UNROLL for (int item = 0; item < SF_ITEMS; ++item) {
    Element element = elements[item];
#if SF_FOLDS
    const Fold next = sf_combine(launch, prefix, element.fold);
    element.fold = SF_INCLUSIVE ? next : prefix;
    prefix = next;
#endif
#if SF_FILTERS
    const u32 keep = element.keep;
#else
    const u32 keep = slot < count;
#endif
    if (keep) {
      const Output output = sf_finish(launch, element);
      SF_OUTPUTS(SF_STAGE_WORDS)
    }
    slot += keep;
  }
  sf_barrier();
  SF_OUTPUTS(SF_WRITE_STAGED)
}
