// What the sorting kernels share. The host defines:
//   Key                    an unsigned integer as wide as the keys
//   Payload                the same for a payload, or for positions, if SF_CARRIES
//   SF_POSITIONS           whether the payload is made here, and ends as an i64
//   SF_IS_FLOAT, SF_MAGNITUDE, SF_FLIP, SF_BIAS    the members of runtime::Coding

#if SF_POSITIONS
typedef i64 Result;
#else
typedef Payload Result;
#endif

#define SF_UNROLL _Pragma("unroll")
#define SF_SIGN ((Key)((Key)1 << (8 * sizeof(Key) - 1)))

SF_FUNCTION Key sf_flip_negative(Key bits) { return bits >= SF_SIGN ? (Key)(bits ^ SF_MAGNITUDE) : bits; }

SF_FUNCTION Key sf_decode(Key code) { return sf_flip_negative((Key)((Key)(code + SF_BIAS) ^ SF_FLIP)); }

SF_FUNCTION Key sf_rank(Key bits) {
  if (SF_IS_FLOAT && (bits & SF_MAGNITUDE) > SF_MAGNITUDE - SF_BIAS) return (Key) ~(Key)0;
  if (SF_IS_FLOAT && bits == SF_SIGN) bits = 0;
  return (Key)((sf_flip_negative(bits) ^ SF_FLIP) - SF_BIAS);
}

// The first of `count` rising numbers, `stride` apart, that is not below `value`; or `count`.
SF_FUNCTION i64 sf_first_from(const SF_GLOBAL i64* numbers, int stride, i64 count, i64 value) {
  i64 first = 0;
  while (count > 0) {
    const bool is_below = numbers[(first + count / 2) * stride] < value;
    first += is_below ? count / 2 + 1 : 0;
    count = is_below ? (count - 1) / 2 : count / 2;
  }
  return first;
}
