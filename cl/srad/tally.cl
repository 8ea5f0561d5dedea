// Reductions over a region of an image, in integers, so that their order cannot matter.
// Each group writes TALLIES numbers a channel.

#define TALLIES 3

// The samples from `left` up to `right`, in the rows from `top` up to `bottom`, of the slices from `front` up
// to `back`.
typedef struct {
  long left, right;
  int top, bottom;
  int front, back;
} Area;
HAS_SIZE(Area, 32);

// Without rows, unless the work-item's slice is among its slices.
FUNCTION Area area_for(Item item, Area area) {
  if ((int)item.z < area.front || (int)item.z >= area.back) area.bottom = area.top;
  return area;
}

FUNCTION bool has_row(Area area, int y) { return y >= area.top && y < area.bottom; }

typedef WIDE(ulong) counts;

// What one work-item has counted.
typedef struct {
  counts of[CHANNELS][TALLIES];
} Tally;

FUNCTION Tally empty_tally(void) {
  Tally tally;
  UNROLL
  for (int k = 0; k < CHANNELS * TALLIES; k++) tally.of[k / TALLIES][k % TALLIES] = 0;
  return tally;
}

#define JOIN(largest, a, b) ((largest) ? max(a, b) : (a) + (b))

// Joins what one column of a block has counted into the work-item's tally `k` of each channel.
FUNCTION void tally_column(Tally* own, int k, counts column, bool largest, long x, Area area) {
  union {
    WIDE(long) all;
    long each[LANES];
  } places, channels;
  UNROLL
  for (int lane = 0; lane < LANES; lane++) places.each[lane] = lane, channels.each[lane] = lane % CHANNELS;
  const WIDE(long) shifted = channels.all + x % CHANNELS;
  column = (places.all >= area.left - x) & (places.all < area.right - x) ? column : (counts)(0);
  UNROLL
  for (int channel = 0; channel < CHANNELS; channel++) {
    const counts part = (shifted == channel) | (shifted == channel + CHANNELS) ? column : (counts)(0);
    own->of[channel][k] = JOIN(largest, own->of[channel][k], part);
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

// The whole group calls this, with GROUP x TALLIES of `scratch`.
FUNCTION void write_tallies(__global ulong* tallies, Grid grid, Item item, __local ulong* scratch,
                            const Tally* own, bool largest) {
  __global ulong* to = tallies + (((ulong)item.frame * grid.slices + item.z) * grid.groups + item.group) *
                                     (CHANNELS * TALLIES);
  UNROLL
  for (int channel = 0; channel < CHANNELS; channel++) {
    ulong values[TALLIES];
    UNROLL
    for (int k = 0; k < TALLIES; k++) {
      union {
        counts all;
        ulong each[LANES];
      } parts;
      parts.all = own->of[channel][k];
      values[k] = 0;
      for (int lane = 0; lane < LANES; lane++) values[k] = JOIN(largest, values[k], parts.each[lane]);
    }
    join_group(scratch, values, largest, item.index);
    for (int k = 0; k < TALLIES && item.index == 0; k++) to[channel * TALLIES + k] = scratch[k];
  }
}
