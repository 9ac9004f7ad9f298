// What a kernel's generated functions and the skeletons have in common.
//
// The emitter defines these lists before this file:
//   SF_ARGUMENTS(X)          X(type, name) for each kernel parameter but `size`
//   SF_INPUTS, SF_OUTPUTS    X(name, word type, words in an element, alignment of a pack)
//   SF_FOLD, SF_VALUES       X(type, name) for each member of the fold, and each value of the body
//
// A group of SF_GROUP threads works on one tile at a time. Each thread takes SF_PACKS packs of
// SF_PACK consecutive elements, and a pack moves in one wide access.
// No thread may return before a barrier, and no barrier stands under a condition: OpenCL allows
// neither unless all threads agree, and PoCL has miscompiled them even then.
#define SF_ITEMS (SF_PACK * SF_PACKS)
#define SF_TILE (SF_GROUP * SF_ITEMS)

#if SF_UNROLLS
#define SF_UNROLL _Pragma("unroll")
#else
#define SF_UNROLL
#endif

#define SF_MEMBER(type, name) type name;
#define SF_PARAMETER(type, name) type name,
#define SF_NAME(type, name) name,
#define SF_WORDS(name, type, width, alignment) type name[width];
#define SF_PACK_TYPE(name, type, width, alignment) \
  typedef struct SF_ALIGNED(alignment) {           \
    type words[SF_PACK * width];                   \
  } name##_pack;

typedef struct {
  SF_ARGUMENTS(SF_MEMBER)
  i64 size;
} Launch;

#define SF_PARAMETERS SF_ARGUMENTS(SF_PARAMETER) i64 size
#define SF_LAUNCH {SF_ARGUMENTS(SF_NAME) size}

SF_INPUTS(SF_PACK_TYPE)
SF_OUTPUTS(SF_PACK_TYPE)

typedef struct {
  SF_INPUTS(SF_WORDS)
#if !SF_READS
  u8 unused;
#endif
} Input;

#if SF_WRITES
typedef struct {
  SF_OUTPUTS(SF_WORDS)
} Output;
#endif

#if SF_FOLDS
typedef struct {
  SF_FOLD(SF_MEMBER)
} Fold;
#endif

#if !SF_ROW_TEAMS
// What the body makes of an input.
typedef struct {
#if SF_FOLDS
  Fold fold;
#endif
  SF_VALUES(SF_MEMBER)
#if SF_FILTERS && SF_GROUP == 1
  // A CPU's calling convention would pack anything narrower into one register with the values.
  i64 keep;
#elif SF_FILTERS
  u8 keep;
#endif
} Element;
#endif

// A trap would ruin the whole process's context, so the first failure is left for the host to find.
SF_FUNCTION void sf_fail(const Launch* launch, u32 kind, i64 value, i64 limit) {
  if (sf_compare_and_swap((SF_GLOBAL u32*)(launch->control + SF_FAULT), 0u, kind) != 0u) return;
  launch->control[SF_FAULT + 1] = (u64)value;
  launch->control[SF_FAULT + 2] = (u64)limit;
}
