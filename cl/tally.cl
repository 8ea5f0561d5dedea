// Reductions over a region of an image, in integers, so that their order cannot matter.
// Each group writes TALLIES numbers a channel.

#define TALLIES 3
#define REGION long region_left, long region_right, int region_top, int region_bottom
#define TALLY_OUTPUT REGION, __global ulong* restrict tallies
#define IN_REGION(y) ((y) >= region_top && (y) < region_bottom)

typedef WIDE(ulong) counts;

#define JOIN(largest, a, b) ((largest) ? max(a, b) : (a) + (b))

// Joins what one column of a block has counted into the work-item's tally `k` of each channel.
FUNCTION void tally_column(counts own[CHANNELS][TALLIES], int k, counts column, bool largest, long x,
                           long left, long right) {
  union {
    WIDE(long) all;
    long each[LANES];
  } places, channels;
  UNROLL
  for (int lane = 0; lane < LANES; lane++) places.each[lane] = lane, channels.each[lane] = lane % CHANNELS;
  const WIDE(long) shifted = channels.all + x % CHANNELS;
  column = (places.all >= left - x) & (places.all < right - x) ? column : (counts)(0);
  UNROLL
  for (int channel = 0; channel < CHANNELS; channel++) {
    const counts part = (shifted == channel) | (shifted == channel + CHANNELS) ? column : (counts)(0);
    own[channel][k] = JOIN(largest, own[channel][k], part);
  }
}

// Joins the values of all the work-items of a group, and leaves the result in scratch[0 .. TALLIES).
FUNCTION void join_group(__local ulong* scratch, const ulong* values, bool largest, int item) {
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL
  for (int k = 0; k < TALLIES; k++) scratch[item * TALLIES + k] = values[k];
  NO_UNROLL
  for (int apart = GROUP / 2; apart > 0; apart /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item >= apart) continue;
    UNROLL
    for (int k = 0; k < TALLIES; k++) {
      const int at = item * TALLIES + k;
      scratch[at] = JOIN(largest, scratch[at], scratch[at + apart * TALLIES]);
    }
  }
}

FUNCTION void write_tallies(__global ulong* to, __local ulong* scratch, counts own[CHANNELS][TALLIES],
                            bool largest, int item) {
  UNROLL
  for (int channel = 0; channel < CHANNELS; channel++) {
    ulong values[TALLIES];
    UNROLL
    for (int k = 0; k < TALLIES; k++) {
      union {
        counts all;
        ulong each[LANES];
      } parts;
      parts.all = own[channel][k];
      values[k] = 0;
      for (int lane = 0; lane < LANES; lane++) values[k] = JOIN(largest, values[k], parts.each[lane]);
    }
    join_group(scratch, values, largest, item);
    for (int k = 0; k < TALLIES && item == 0; k++) to[channel * TALLIES + k] = scratch[k];
  }
}

#define BEGIN_TALLY                      \
  SHARED ulong scratch[GROUP * TALLIES]; \
  counts own[CHANNELS][TALLIES];         \
  UNROLL                                 \
  for (int k = 0; k < CHANNELS * TALLIES; k++) own[k / TALLIES][k % TALLIES] = 0
#define END_TALLY(largest) \
  write_tallies(tallies + (ulong)GROUP_INDEX * (CHANNELS * TALLIES), scratch, own, largest, ITEM_INDEX)
