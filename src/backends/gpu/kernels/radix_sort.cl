// One pass of a least-significant-digit radix sort of long segments: count, offsets, scatter. No group
// waits for another, so it runs on any device.
//
// A group takes a chunk of one segment. `spans` has each segment's start, its end and the number of its
// first chunk, and a launch covers `span_count` of them from `first_span`.

#define SF_DIGITS 256
// Odd, so that threads' consecutive runs start in different banks.
#define SF_ITEMS 9
#define SF_TILE (SF_GROUP * SF_ITEMS)

typedef struct {
  i64 segment;  // Where it starts.
  i64 first;
  i64 end;
} Chunk;

SF_FUNCTION Chunk sf_chunk(const SF_GLOBAL i64* spans, i64 span_count, i64 chunk_size) {
  const i64 number = spans[2] + sf_group();
  spans += 3 * (sf_first_from(spans + 2, 3, span_count, number + 1) - 1);
  const i64 first = spans[0] + (number - spans[2]) * chunk_size;
  const Chunk chunk = {spans[0], first, first + chunk_size < spans[1] ? first + chunk_size : spans[1]};
  return chunk;
}

SF_FUNCTION u32 sf_digit(Key key, i64 shift) { return (u32)(sf_rank(key) >> shift) % SF_DIGITS; }

// Sets, in three words, the bits of the ranks that vary, and whether a key cannot be had back from its rank.
SF_KERNEL sf_survey(const SF_GLOBAL Key* keys, i64 size, i64 chunk_size, SF_GLOBAL u32* words) {
  SF_SHARED u32 found[3];
  for (int word = sf_thread(); word < 3; word += SF_GROUP) found[word] = 0;
  sf_barrier();
  const Key origin = sf_rank(keys[0]);
  const i64 end = (sf_group() + 1) * chunk_size < size ? (sf_group() + 1) * chunk_size : size;
  u64 varying = 0;
  u32 is_lossy = 0;
  _Pragma("unroll 8") for (i64 index = sf_group() * chunk_size + sf_thread(); index < end;
                           index += SF_GROUP) {
    const Key key = keys[index];
    varying |= (Key)(sf_rank(key) ^ origin);
    is_lossy |= sf_decode(sf_rank(key)) != key;
  }
  sf_atomic_or(found, (u32)varying);
  sf_atomic_or(found + 1, (u32)(varying >> 32));
  sf_atomic_or(found + 2, is_lossy);
  sf_barrier();
  for (int word = sf_thread(); word < 3; word += SF_GROUP) sf_atomic_or(words + word, found[word]);
}

SF_KERNEL sf_count(const SF_GLOBAL Key* keys, SF_GLOBAL i64* counts, const SF_GLOBAL i64* spans,
                   i64 first_span, i64 span_count, i64 chunk_size, i64 shift) {
  SF_SHARED u32 own[SF_DIGITS];
  const Chunk chunk = sf_chunk(spans + 3 * first_span, span_count, chunk_size);
  for (int digit = sf_thread(); digit < SF_DIGITS; digit += SF_GROUP) own[digit] = 0;
  sf_barrier();
  _Pragma("unroll 8") for (i64 index = chunk.first + sf_thread(); index < chunk.end; index += SF_GROUP) {
#if SF_GROUP == 1
    ++own[sf_digit(keys[index], shift)];
#else
    sf_atomic_add(own + sf_digit(keys[index], shift), 1u);
#endif
  }
  sf_barrier();
  for (int digit = sf_thread(); digit < SF_DIGITS; digit += SF_GROUP)
    counts[sf_group() * SF_DIGITS + digit] = own[digit];
}

// A group turns one segment's counts into the places where each chunk's keys of each digit go.
SF_KERNEL sf_offsets(SF_GLOBAL i64* counts, const SF_GLOBAL i64* spans, i64 first_span) {
  SF_SHARED i64 totals[SF_DIGITS];
  const SF_GLOBAL i64* span = spans + 3 * (first_span + sf_group());
  const i64 chunks = span[5] - span[2];
  counts += (span[2] - spans[3 * first_span + 2]) * SF_DIGITS;
  for (int digit = sf_thread(); digit < SF_DIGITS; digit += SF_GROUP) {
    i64 total = 0;
    _Pragma("unroll 16") for (i64 chunk = 0; chunk < chunks; ++chunk) total +=
        counts[chunk * SF_DIGITS + digit];
    totals[digit] = total;
  }
  sf_barrier();
  i64 start = span[0];
  for (int digit = sf_thread(), lower = 0; digit < SF_DIGITS; digit += SF_GROUP) {
    for (; lower < digit; ++lower) start += totals[lower];
    i64 place = start;
    _Pragma("unroll 16") for (i64 chunk = 0; chunk < chunks; ++chunk) {
      const i64 count = counts[chunk * SF_DIGITS + digit];
      counts[chunk * SF_DIGITS + digit] = place;
      place += count;
    }
  }
}

typedef struct {
  const SF_GLOBAL Key* keys;
  SF_GLOBAL Key* sorted;             // Null in the last pass, if they are not wanted.
  const SF_GLOBAL Payload* payload;  // Null in the first pass, for positions.
  SF_GLOBAL Payload* moved;          // Null in the last pass, which writes `results`.
  SF_GLOBAL Result* results;
  i64 origin;
} Pass;

SF_FUNCTION void sf_move(const Pass* pass, i64 to, i64 from) {
  if (pass->sorted != 0) pass->sorted[to] = pass->keys[from];
#if SF_CARRIES
  const Payload payload = pass->payload != 0 ? pass->payload[from] : (Payload)(from - pass->origin);
  if (pass->moved != 0) {
    pass->moved[to] = payload;
  } else {
    pass->results[to] = (Result)payload;
  }
#endif
}

#if SF_GROUP > 1

// A spare pair in each row of 16 keeps the threads' rows in different banks.
#define SF_PADDED(cell) ((cell) + (cell) / 16 * 2)

typedef struct {
  u32 tags[SF_TILE];  // An element's digit, above its position in the tile.
  u16 cells[SF_PADDED(16 * SF_GROUP)];
  u16 rows[SF_GROUP];
  u16 blocks[SF_GROUP / 16];
} Tile;

// Sorts the tags stably by four bits. Each thread counts its own run in a column of cells; their scan, with
// the columns of one value side by side, is where each thread's tags of each value go.
SF_FUNCTION void sf_sort_tags(SF_LOCAL Tile* tile, int shift) {
  const int thread = sf_thread();
  u32 tags[SF_ITEMS];
  u32 before[SF_ITEMS];
  SF_UNROLL for (int value = 0; value < 16; ++value) tile->cells[SF_PADDED(value * SF_GROUP + thread)] = 0;
  SF_UNROLL for (int item = 0; item < SF_ITEMS; ++item) {
    tags[item] = tile->tags[thread * SF_ITEMS + item];
    before[item] = tile->cells[SF_PADDED((tags[item] >> shift) % 16 * SF_GROUP + thread)]++;
  }
  sf_barrier();
  u32 total = 0;
  SF_UNROLL for (int cell = 0; cell < 16; ++cell) total += tile->cells[SF_PADDED(16 * thread) + cell];
  tile->rows[thread] = (u16)total;
  sf_barrier();
  u32 place = 0;
  for (int row = thread - thread % 16; row < thread; ++row) place += tile->rows[row];
  if (thread % 16 == 15) tile->blocks[thread / 16] = (u16)(place + total);
  sf_barrier();
  for (int block = 0; block < thread / 16; ++block) place += tile->blocks[block];
  SF_UNROLL for (int cell = 0; cell < 16; ++cell) {
    const u32 count = tile->cells[SF_PADDED(16 * thread) + cell];
    tile->cells[SF_PADDED(16 * thread) + cell] = (u16)place;
    place += count;
  }
  sf_barrier();
  SF_UNROLL for (int item = 0; item < SF_ITEMS; ++item) {
    tile->tags[tile->cells[SF_PADDED((tags[item] >> shift) % 16 * SF_GROUP + thread)] + before[item]] =
        tags[item];
  }
  sf_barrier();
}

// The tile leaves in the order of its digits, so that neighbouring threads write neighbouring places.
SF_FUNCTION void sf_scatter_tile(const Pass* pass, SF_LOCAL Tile* tile, SF_LOCAL i64* cursors, i64 first,
                                 int count, i64 shift) {
  SF_UNROLL for (int item = 0; item < SF_ITEMS; ++item) {
    const int own = item * SF_GROUP + sf_thread();
    tile->tags[own] = (own < count ? sf_digit(pass->keys[first + own], shift) : SF_DIGITS - 1) << 16 | own;
  }
  sf_barrier();
  sf_sort_tags(tile, 16);
  sf_sort_tags(tile, 20);
  for (int own = sf_thread(); own < count; own += SF_GROUP) {
    const u32 digit = tile->tags[own] >> 16;
    if (own > 0 && tile->tags[own - 1] >> 16 != digit) cursors[digit] -= own;
  }
  sf_barrier();
  SF_UNROLL for (int item = 0; item < SF_ITEMS; ++item) {
    const int own = item * SF_GROUP + sf_thread();
    const u32 tag = tile->tags[own];
    if (own < count) sf_move(pass, cursors[tag >> 16] + own, first + (tag & 0xffff));
  }
  sf_barrier();
  for (int own = sf_thread(); own < count; own += SF_GROUP) {
    const u32 digit = tile->tags[own] >> 16;
    if (own + 1 == count || tile->tags[own + 1] >> 16 != digit) cursors[digit] += own + 1;
  }
  sf_barrier();
}

#endif

SF_KERNEL sf_scatter(const SF_GLOBAL Key* keys, SF_GLOBAL Key* sorted, const SF_GLOBAL Payload* payload,
                     SF_GLOBAL Payload* moved, SF_GLOBAL Result* results, const SF_GLOBAL i64* places,
                     const SF_GLOBAL i64* spans, i64 first_span, i64 span_count, i64 chunk_size, i64 shift) {
  SF_SHARED i64 cursors[SF_DIGITS];
  const Chunk chunk = sf_chunk(spans + 3 * first_span, span_count, chunk_size);
  const Pass pass = {keys, sorted, payload, moved, results, SF_IRREGULAR ? 0 : chunk.segment};
  for (int digit = sf_thread(); digit < SF_DIGITS; digit += SF_GROUP)
    cursors[digit] = places[sf_group() * SF_DIGITS + digit];
#if SF_GROUP == 1
  for (i64 index = chunk.first; index < chunk.end; ++index)
    sf_move(&pass, cursors[sf_digit(keys[index], shift)]++, index);
#else
  SF_SHARED Tile tile;
  for (i64 first = chunk.first; first < chunk.end; first += SF_TILE) {
    sf_scatter_tile(&pass, &tile, cursors, first,
                    chunk.end - first < SF_TILE ? (int)(chunk.end - first) : SF_TILE, shift);
  }
#endif
}
