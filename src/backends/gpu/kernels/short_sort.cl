// Sorting short segments in local memory, several to a group. An element stays with its thread, and only
// its place changes: it counts those before it in a run of SF_RUN, and then, for each merge, searches the
// neighbouring run.
//
// A group takes the segments that start among its `window` elements. None that it sorts is longer than the
// window, or else they are rows that fill it, so they fit SF_SPAN.

#define SF_RUN 16
#define SF_OWNED (SF_SPAN / SF_GROUP)

// For each window, where its last segment starts and ends. Only that one can be long.
SF_KERNEL sf_last_segments(const SF_GLOBAL i64* offsets, i64 segments, i64 window, i64 windows,
                           SF_GLOBAL i64* edges) {
  const i64 index = sf_group() * SF_GROUP + sf_thread();
  if (index >= windows) return;
  const i64 next = sf_first_from(offsets, 1, segments, (index + 1) * window);
  const bool is_own = offsets[next - 1] >= index * window;
  edges[2 * index] = offsets[is_own ? next - 1 : next];
  edges[2 * index + 1] = offsets[next];
}

SF_KERNEL sf_sort_short(const SF_GLOBAL Key* keys, SF_GLOBAL Key* sorted, const SF_GLOBAL Payload* payload,
                        SF_GLOBAL Result* results, const SF_GLOBAL i64* offsets, i64 segments, i64 longest,
                        i64 window, i64 size) {
  SF_SHARED Key ranks[SF_SPAN];
  SF_SHARED u16 sources[SF_SPAN];
  i64 first = sf_group() * window;
  i64 end = first + window < size ? first + window : size;
#if SF_IRREGULAR
  const i64 first_segment = sf_first_from(offsets, 1, segments, first);
  const i64 end_segment = sf_first_from(offsets, 1, segments, end);
  first = offsets[first_segment];
  end = offsets[end_segment];
  if (end > first && end - offsets[end_segment - 1] > window) end = offsets[end_segment - 1];
#endif
  const int count = (int)(end - first);

  // An element's segment is `length` elements from `start`, and its place counts from there.
  Key rank[SF_OWNED];
  int start[SF_OWNED], length[SF_OWNED], place[SF_OWNED];
  SF_EACH for (int item = 0; item < SF_OWNED; ++item) {
    const int own = item * SF_GROUP + sf_thread();
    start[item] = length[item] = place[item] = 0;
    rank[item] = 0;
    if (own >= count) continue;
#if SF_IRREGULAR
    const i64 next = first_segment +
                     sf_first_from(offsets + first_segment, 1, end_segment - first_segment, first + own + 1);
    start[item] = (int)(offsets[next - 1] - first);
    length[item] = (int)(offsets[next] - offsets[next - 1]);
#else
    length[item] = (int)longest;
    start[item] = own - own % length[item];
#endif
    place[item] = own - start[item];
    ranks[own] = rank[item] = sf_rank(keys[first + own]);
  }
  sf_barrier();

  SF_EACH for (int item = 0; item < SF_OWNED; ++item) {
    const int run = place[item] / SF_RUN * SF_RUN;
    int before = 0;
    for (int other = run; other < run + SF_RUN && other < length[item]; ++other) {
      const Key theirs = ranks[start[item] + other];
      before += (theirs < rank[item]) | ((theirs == rank[item]) & (other < place[item]));
    }
    place[item] = run + before;
  }

  for (int width = SF_RUN; width < longest; width *= 2) {
    sf_barrier();
    SF_EACH for (int item = 0; item < SF_OWNED; ++item) {
      if (length[item] > width) ranks[start[item] + place[item]] = rank[item];
    }
    sf_barrier();
    SF_EACH for (int item = 0; item < SF_OWNED; ++item) {
      const int other = (place[item] & -width) ^ width;
      const bool yields = other < place[item];
      const int others = length[item] - other < width ? length[item] - other : width;
      int before = 0;
      for (int step = others > 0 ? width : 0; step > 0; step /= 2) {
        if (before + step > others) continue;
        const Key theirs = ranks[start[item] + other + before + step - 1];
        before += (theirs < rank[item]) | (yields & (theirs == rank[item])) ? step : 0;
      }
      place[item] = (place[item] & ~width) + before;
    }
  }

  SF_EACH for (int item = 0; item < SF_OWNED; ++item) {
    if (length[item] > 0) sources[start[item] + place[item]] = (u16)(item * SF_GROUP + sf_thread());
  }
  sf_barrier();
  SF_EACH for (int item = 0; item < SF_OWNED; ++item) {
    const int own = item * SF_GROUP + sf_thread();
    if (own >= count) continue;
    const i64 source = first + sources[own];
    if (sorted != 0) sorted[first + own] = keys[source];
#if SF_POSITIONS
    results[first + own] = SF_IRREGULAR ? source : sources[own] - start[item];
#elif SF_CARRIES
    results[first + own] = payload[source];
#endif
  }
}
