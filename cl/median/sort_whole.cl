// Sorts a tile that is all in fast memory: a GPU's local memory, or a CPU's cache. The keys stay where they
// are, and their places are sorted by one digit after another, from the lowest up.

typedef struct {
#if IN_LOCAL
  key keys[CAPACITY];
  place places[2 * CAPACITY];
#endif
  Counts counts;
} SortRoom;

// A slot of `scratch` has `capacity` keys, and twice as many places.
FUNCTION Sorted sort_tile(__local SortRoom* room, __global uchar* scratch, int capacity, const Source* in,
                          Site site, RankTile tile, int item) {
#if IN_LOCAL
  SPACE key* keys = room->keys;
  SPACE place *sorted = room->places, *spare = sorted + CAPACITY;
#else
  SPACE key* keys =
      (SPACE key*)(scratch + slot_of_group() * (long)capacity * (sizeof(key) + 2 * sizeof(place)));
  SPACE place *sorted = (SPACE place*)(keys + capacity), *spare = sorted + capacity;
#endif
  Cursor at = first_sample(site, item);
  for (int k = item; k < site.count; k += GROUP, next_sample(&at, site))
    keys[k] = key_of(sample_of(in, site, tile, at.column, at.row));
  wait_for_group();
  NO_UNROLL
  for (int shift = 0; shift < KEY_BITS; shift += DIGIT_BITS) {
    SPACE place* earlier = sorted;
    sorted = spare, spare = earlier;
    sort_by_digit(keys, shift, shift == 0, earlier, sorted, site.count, &room->counts, item);
  }

  // The positions take the keys' memory, and the ranks the spare places'.
  const Sorted result = {spare, (SPACE uint*)keys + SLACK};
  const ulong inverse =
      0xffffffffffUL / site.pitch + 1;  // Exact for a place times the pitch of less than 2^40.
  for (int k = item; k < site.count; k += GROUP) {
    const uint sample = sorted[k];
    const uint its_row = sample * inverse >> 40;
    result.ranks[sample] = k;
    result.positions[k] = (its_row << tile.column_bits) + (sample - its_row * site.pitch);
  }
  return result;
}
