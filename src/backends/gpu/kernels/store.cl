// The store sink: each element's values go to its own place.

#define SF_WRITE_PACK(name, type, width, alignment)                     \
  name##_pack name;                                                     \
  SF_UNROLL for (int word = 0; word < SF_PACK * width; ++word) {        \
    name.words[word] = outputs[item + word / width].name[word % width]; \
  }                                                                     \
  *(SF_GLOBAL name##_pack*)(launch.name + index * width) = name;

#define SF_WRITE_WORDS(name, type, width, alignment)              \
  SF_UNROLL for (int word = 0; word < width; ++word) {            \
    launch.name[index * width + word] = outputs[item].name[word]; \
  }

SF_KERNEL sf_store(SF_PARAMETERS) {
  const Launch launch = SF_LAUNCH;
  SF_SHARED Source source;
  const i64 end = sf_first_tile(&launch, sf_group() + 1);
  for (i64 tile = sf_first_tile(&launch, sf_group()); tile < end; ++tile) {
    Element elements[SF_ITEMS];
    Output outputs[SF_ITEMS];
    sf_evaluate(&launch, &source, tile, elements);
    SF_UNROLL for (int item = 0; item < SF_ITEMS; ++item) outputs[item] = sf_finish(&launch, elements[item]);

    if (sf_tile_size(&launch, tile) == SF_TILE) {
      SF_UNROLL for (int item = 0; item < SF_ITEMS; item += SF_PACK) {
        const i64 index = tile * SF_TILE + sf_position(item);
        SF_OUTPUTS(SF_WRITE_PACK)
      }
    } else {
      SF_UNROLL for (int item = 0; item < SF_ITEMS; ++item) {
        const i64 index = tile * SF_TILE + sf_position(item);
        if (index < size) {
          SF_OUTPUTS(SF_WRITE_WORDS)
        }
      }
    }
  }
}
