// Running the body over one tile of the source.

// Striped packs make a warp's accesses consecutive. Blocked ones give each thread a consecutive
// run, which an ordered fold needs.
SF_FUNCTION int sf_position(int item) {
  const int pack = item / SF_PACK;
  const int place = SF_STRIPED ? pack * SF_GROUP + sf_thread() : sf_thread() * SF_PACKS + pack;
  return place * SF_PACK + item % SF_PACK;
}

SF_FUNCTION i64 sf_tiles(const Launch* launch) { return (launch->size + SF_TILE - 1) / SF_TILE; }

// A group's tiles end where the next group's begin.
SF_FUNCTION i64 sf_first_tile(const Launch* launch, i64 group) {
  const i64 tile = group * launch->tiles_per_group;
  return tile < sf_tiles(launch) ? tile : sf_tiles(launch);
}

SF_FUNCTION int sf_tile_size(const Launch* launch, i64 tile) {
  const i64 left = launch->size - tile * SF_TILE;
  return left < SF_TILE ? (int)left : SF_TILE;
}

#define SF_READ_WORDS(name, type, width, alignment)               \
  SF_UNROLL for (int word = 0; word < width; ++word) {            \
    inputs[item].name[word] = launch->name[index * width + word]; \
  }

#if SF_EXPANDS

// Where, within the tile, each of its parents starts. No parent is childless, so there are at most
// SF_TILE of them, then the next tile's first, then an end mark.
typedef struct {
  u16 starts[SF_TILE + 2];
} Source;

// Outputs are cut into equal tiles however uneven the counts are. This finds each tile's first parent.
SF_KERNEL sf_partition(SF_PARAMETERS) {
  const Launch launch = SF_LAUNCH;
  const i64 tile = sf_group() * SF_GROUP + sf_thread();
  if (tile > sf_tiles(&launch)) return;
  i64 parent = 0;
  for (i64 left = parents; left > 1; left -= left / 2) {
    if (input0[parent + left / 2] <= tile * SF_TILE) parent += left / 2;
  }
  first_parents[tile] = parent;
}

#if SF_GROUP == 1

// A lone thread marks the places where a parent starts, and counts the marks as it goes: comparing
// with the next start would make each step wait for a load.
SF_FUNCTION void sf_open_tile(const Launch* launch, SF_LOCAL Source* source, i64 tile) {
  for (int position = 0; position < SF_TILE; ++position) source->starts[position] = 0;
  const i64 last = launch->first_parents[tile + 1];
  for (i64 parent = launch->first_parents[tile] + 1; parent <= last; ++parent) {
    source->starts[launch->input0[parent] - tile * SF_TILE] = 1;
  }
}

SF_FUNCTION void sf_read(const Launch* launch, SF_LOCAL Source* source, i64 tile, int size, Input* inputs) {
  i64 index = launch->first_parents[tile];
  for (int item = 0; item < SF_ITEMS; ++item) {
    index += source->starts[item];
    SF_INPUTS(SF_READ_WORDS)
  }
}

#else

SF_FUNCTION void sf_open_tile(const Launch* launch, SF_LOCAL Source* source, i64 tile) {
  const i64 first = launch->first_parents[tile];
  const int count = (int)(launch->first_parents[tile + 1] - first) + 1;
  sf_barrier();
  for (int parent = 1 + sf_thread(); parent <= count; parent += SF_GROUP) {
    source->starts[parent] =
        (u16)(parent < count ? launch->input0[first + parent] - tile * SF_TILE : SF_TILE);
  }
  sf_barrier();
}

SF_FUNCTION void sf_read(const Launch* launch, SF_LOCAL Source* source, i64 tile, int size, Input* inputs) {
  const i64 first = launch->first_parents[tile];
  const int count = (int)(launch->first_parents[tile + 1] - first) + 1;
  int parent = 0;
  SF_UNROLL for (int item = 0; item < SF_ITEMS; ++item) {
    const int position = sf_position(item);
    if (item % (SF_STRIPED ? SF_PACK : SF_ITEMS) == 0) {
      for (int left = count - parent; left > 1; left -= left / 2) {
        if (source->starts[parent + left / 2] <= position) parent += left / 2;
      }
    } else {
      parent += source->starts[parent + 1] <= position;
    }
    const i64 index = first + parent;
    SF_INPUTS(SF_READ_WORDS)
  }
}

#endif

#else

typedef struct {
  u8 unused;
} Source;

SF_FUNCTION void sf_open_tile(const Launch* launch, SF_LOCAL Source* source, i64 tile) {}

#define SF_READ_PACK(name, type, width, alignment)                                        \
  const name##_pack name = *(const SF_GLOBAL name##_pack*)(launch->name + index * width); \
  SF_UNROLL for (int word = 0; word < SF_PACK * width; ++word) {                          \
    inputs[item + word / width].name[word % width] = name.words[word];                    \
  }

SF_FUNCTION void sf_read(const Launch* launch, SF_LOCAL Source* source, i64 tile, int size, Input* inputs) {
  if (size == SF_TILE) {
    SF_UNROLL for (int item = 0; item < SF_ITEMS; item += SF_PACK) {
      const i64 index = tile * SF_TILE + sf_position(item);
      SF_INPUTS(SF_READ_PACK)
    }
  } else {
    SF_UNROLL for (int item = 0; item < SF_ITEMS; ++item) {
      const i64 index = tile * SF_TILE + (sf_position(item) < size ? sf_position(item) : 0);
      SF_INPUTS(SF_READ_WORDS)
    }
  }
}

#endif

// Every load is under way before the first is used. Elements past the end are blank: rejected, and
// the fold's identity.
SF_FUNCTION void sf_evaluate(const Launch* launch, SF_LOCAL Source* source, i64 tile, Element* elements) {
  const int size = sf_tile_size(launch, tile);
  Input inputs[SF_ITEMS];
  sf_open_tile(launch, source, tile);
  sf_read(launch, source, tile, size, inputs);
  if (SF_LIGHT && size == SF_TILE) {
    SF_UNROLL for (int item = 0; item < SF_ITEMS; ++item) {
      elements[item] = sf_body(launch, tile * SF_TILE + sf_position(item), inputs[item]);
    }
  } else {
    SF_UNROLL for (int item = 0; item < SF_ITEMS; ++item) {
      const int position = sf_position(item);
      elements[item] =
          position < size ? sf_body(launch, tile * SF_TILE + position, inputs[item]) : sf_blank();
    }
  }
}
