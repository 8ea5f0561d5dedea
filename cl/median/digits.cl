// One round of a radix sort, which the whole group does together. A GPU's rounds are in local memory.
//
// DIGIT_BITS  the bits that a round sorts by.

#if LANES == 1
#define ROUND_SPACE __local
typedef ushort slot;
#else
#define ROUND_SPACE __global
typedef uint slot;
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

FUNCTION int digit_of(key value, int shift) { return (int)(value >> shift) & (DIGITS - 1); }

// Each work-item's count of each digit, and a sum for each work-item.
typedef struct {
  slot of[DIGITS * GROUP];
  uint sums[GROUP];
} Counts;

// Turns each work-item's count of each digit into the place where the first of those goes.
FUNCTION void counts_to_places(__local Counts* counts, int item) {
  __local slot* own = counts->of + item * DIGITS;
  uint sum = 0;
  for (int k = 0; k < DIGITS; k++) sum += own[k];
  uint before = 0;
#if GROUP > 1
  // The sums of 16 work-items at a time, and then of those.
  __local uint* sums = counts->sums;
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
// same. With `is_first`, `from` is not read, and stands for 0, 1, 2, ... Afterwards the last work-item's
// count of a digit is where that digit's places end.
FUNCTION void sort_by_digit(const ROUND_SPACE key* keys, int shift, bool is_first,
                            const ROUND_SPACE slot* from, ROUND_SPACE slot* to, int count,
                            __local Counts* counts, int item) {
  // Each work-item has a stretch, whose length is odd so that they start in different banks.
  const int each = (count + GROUP - 1) / GROUP | 1;
  const int first = item * each, end = min(first + each, count);
  __local slot* own = counts->of + item;
  for (int digit = 0; digit < DIGITS; digit++) own[digit * GROUP] = 0;
  UNROLL_BY(4)
  for (int k = first; k < end; k++)
    own[digit_of(keys[is_first || GROUP == 1 ? k : from[k]], shift) * GROUP]++;
  wait_for_group();
  counts_to_places(counts, item);
  wait_for_group();
  UNROLL_BY(4)
  for (int k = first; k < end; k++) {
    const slot sample = is_first ? k : from[k];
    to[own[digit_of(keys[sample], shift) * GROUP]++] = sample;
  }
  wait_for_group();
}
