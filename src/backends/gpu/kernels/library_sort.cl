// Before and after a vendor's sort of unsigned integers, which works in two buffers of its own.

SF_KERNEL sf_encode(const SF_GLOBAL Key* keys, SF_GLOBAL Key* ranks, const SF_GLOBAL Payload* payload,
                    SF_GLOBAL Payload* moved, i64 size) {
  _Pragma("unroll 4") for (i64 index = sf_group() * SF_GROUP + sf_thread(); index < size;
                           index += sf_groups() * SF_GROUP) {
    ranks[index] = sf_rank(keys[index]);
    if (SF_CARRIES) moved[index] = SF_POSITIONS ? (Payload)index : payload[index];
  }
}

// Either result may be null, or be where its elements already are.
SF_KERNEL sf_finish(const SF_GLOBAL Key* ranks, SF_GLOBAL Key* sorted, const SF_GLOBAL Payload* moved,
                    SF_GLOBAL Result* results, i64 size) {
  _Pragma("unroll 4") for (i64 index = sf_group() * SF_GROUP + sf_thread(); index < size;
                           index += sf_groups() * SF_GROUP) {
    if (sorted != 0) sorted[index] = sf_decode(ranks[index]);
    if (results != 0) results[index] = (Result)moved[index];
  }
}
