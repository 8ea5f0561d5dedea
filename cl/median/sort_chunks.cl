// Sorts a tile that is too large for a GPU's local memory. For each digit, from the lowest up, it passes
// through there a chunk at a time, so that global memory is read and written in runs.
//
// CAPACITY  the samples of a chunk.

typedef struct {
  union {
    struct {
      key keys[CAPACITY];
      uint positions[CAPACITY];
      slot order[CAPACITY];
    } chunk;
    uint tallies[DIGITS * GROUP];  // Each work-item's count of each digit in the whole tile.
  } either;
  Counts counts;
  uint totals[DIGITS];
  uint next[DIGITS];  // Where the next sample with each digit goes.
} SortRoom;

typedef struct {
  __global key* keys;
  __global uint* positions;
} Samples;

// Fills in `totals` and `next`.
FUNCTION void tally_digits(__local SortRoom* room, const __global key* keys, int shift, int count, int item) {
  __local uint* tallies = room->either.tallies;
  for (int digit = 0; digit < DIGITS; digit++) tallies[digit * GROUP + item] = 0;
  UNROLL_BY(8)
  for (int k = item; k < count; k += GROUP) tallies[digit_of(keys[k], shift) * GROUP + item]++;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int digit = item; digit < DIGITS; digit += GROUP) {
    uint total = 0;
    UNROLL_BY(16)
    for (int k = 0; k < GROUP; k++) total += tallies[digit * GROUP + (k + digit) % GROUP];
    room->totals[digit] = total;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int digit = item; digit < DIGITS; digit += GROUP) {
    uint before = 0;
    for (int k = 0; k < digit; k++) before += room->totals[k];
    room->next[digit] = before;
  }
}

FUNCTION int start_in_chunk(__local SortRoom* room, int digit) {
  return digit > 0 ? room->counts.of[digit * GROUP - 1] : 0;
}

FUNCTION void sort_chunk(__local SortRoom* room, Samples from, Samples to, int first, int count, int shift,
                         int item) {
  UNROLL_BY(7)
  for (int k = item; k < count; k += GROUP) {
    room->either.chunk.keys[k] = from.keys[first + k];
    room->either.chunk.positions[k] = from.positions[first + k];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  sort_by_digit(room->either.chunk.keys, shift, true, room->either.chunk.order, room->either.chunk.order,
                count, &room->counts, item);
  UNROLL_BY(4)
  for (int k = item; k < count; k += GROUP) {
    const int sample = room->either.chunk.order[k];
    const key value = room->either.chunk.keys[sample];
    const uint there = room->next[digit_of(value, shift)] + k - start_in_chunk(room, digit_of(value, shift));
    if (shift + DIGIT_BITS < KEY_BITS) to.keys[there] = value;
    to.positions[there] = room->either.chunk.positions[sample];
  }
  wait_for_group();
  for (int digit = item; digit < DIGITS; digit += GROUP)
    room->next[digit] += start_in_chunk(room, digit + 1) - start_in_chunk(room, digit);
}

// A slot of `scratch` has twice `capacity` keys, and as many positions.
FUNCTION Sorted sort_tile(__local SortRoom* room, __global uchar* scratch, int capacity, const Source* in,
                          Site site, RankTile tile, int item) {
  __global key* keys =
      (__global key*)(scratch + slot_of_group() * 2L * capacity * (sizeof(key) + sizeof(uint)));
  __global uint* positions = (__global uint*)(keys + 2 * capacity) + SLACK;
  Samples sorted = {keys, positions}, spare = {keys + capacity, positions + capacity};
  Cursor at = first_sample(site, item);
  UNROLL_BY(4)
  for (int k = item; k < site.count; k += GROUP, next_sample(&at, site)) {
    sorted.keys[k] = key_of(sample_of(in, site, tile, at.column, at.row));
    sorted.positions[k] = (at.row << tile.column_bits) + at.column;
  }
  NO_UNROLL
  for (int shift = 0; shift < KEY_BITS; shift += DIGIT_BITS) {
    wait_for_group();
    tally_digits(room, sorted.keys, shift, site.count, item);
    NO_UNROLL
    for (int first = 0; first < site.count; first += CAPACITY)
      sort_chunk(room, sorted, spare, first, min(CAPACITY, site.count - first), shift, item);
    const Samples earlier = sorted;
    sorted = spare, spare = earlier;
  }

  const Sorted result = {spare.positions, sorted.positions};
  UNROLL_BY(8)
  for (int k = item; k < site.count; k += GROUP) {
    const uint position = result.positions[k];
    result.ranks[(position >> tile.column_bits) * site.pitch + (position & ((1U << tile.column_bits) - 1))] =
        k;
  }
  return result;
}
