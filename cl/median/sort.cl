// Sorts a tile of one channel, for sliding.cl. The whole group does so together, by the digits of the keys
// from the lowest up.
//
// IN_LOCAL    whether the tile is in local memory, for up to CAPACITY samples, or in a slot of global memory.
// DIGIT_BITS  the bits that one round sorts by.

#if IN_LOCAL
#define SPACE __local
typedef ushort place;
#else
#define SPACE __global
typedef uint place;
#endif

#define KEY_BITS (IS_INTEGER(IN_TYPE) ? 8 * SIZE_OF(IN_TYPE) : 8 * REAL_SIZE)
#if REAL_SIZE == 8
typedef ulong key;
#else
typedef uint key;
#endif

#define DIGITS (1 << DIGIT_BITS)

// Keys sort as their samples do, with NaN last.
FUNCTION key key_of(real sample) {
  if (IS_NARROW_INTEGER(IN_TYPE)) return (int)sample - LOWEST_OF(IN_TYPE);
  const integer bits = PASTE(as_, integer)(sample);
  if (IS_CARRIED(IN_TYPE)) return bits ^ LOWEST_OF(IN_TYPE);
  return sample != sample ? ~(key)0 : bits < 0 ? ~bits : bits | ~INTEGER_MAX;
}

// Turns each work-item's count of each digit into the place where the first of those goes. `sums` has GROUP
// entries.
FUNCTION void counts_to_places(__local place* counts, __local uint* sums, int item) {
  __local place* own = counts + item * DIGITS;
  uint sum = 0;
  for (int k = 0; k < DIGITS; k++) sum += own[k];
  uint before = 0;
#if GROUP > 1
  // The sums of 16 work-items at a time, and then of those.
  sums[item] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int k = item & ~15; k < item; k++) before += sums[k];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item % 16 == 15) sums[item / 16] = before + sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int k = 0; k < item / 16; k++) before += sums[k];
#endif
  for (int k = 0; k < DIGITS; k++) {
    const uint count = own[k];
    own[k] = before;
    before += count;
  }
}

// Writes the places of `from` to `to` in the order of one digit, and keeps the order of those that have the
// same. In the first round `from` is not read, and stands for 0, 1, 2, ...
FUNCTION void sort_by_digit(const SPACE key* keys, int shift, const SPACE place* from, SPACE place* to,
                            int count, __local place* counts, __local uint* sums, int item) {
  // Each work-item has a stretch, whose length is odd so that they start in different banks.
  const int each = (count + GROUP - 1) / GROUP | 1;
  const int first = item * each, end = min(first + each, count);
  __local place* own = counts + item;
  for (int digit = 0; digit < DIGITS; digit++) own[digit * GROUP] = 0;
  UNROLL_BY(4)
  for (int k = first; k < end; k++)
    own[(keys[shift == 0 || GROUP == 1 ? k : from[k]] >> shift & (DIGITS - 1)) * GROUP]++;
  wait_for_group();
  counts_to_places(counts, sums, item);
  wait_for_group();
  UNROLL_BY(4)
  for (int k = first; k < end; k++) {
    const place sample = shift == 0 ? k : from[k];
    to[own[(keys[sample] >> shift & (DIGITS - 1)) * GROUP]++] = sample;
  }
  wait_for_group();
}
