// Integers whose sums are exact may be added in any order, and so by running sums. A work-item
// takes whole rows. It keeps the sum of each column over the window's height, and takes differences of their
// sums from the left.

// So many neighbouring pixels span a whole number of vectors.
#define PERIOD (CHANNELS == 3 ? LANES : LANES / CHANNELS)
#define PERIOD_VECTORS (PERIOD * CHANNELS / LANES)

typedef WIDE(uint) wrapping;

FUNCTION ints read_integers(const __global uchar* at) {
  if (IN_TYPE == U16) return CONVERT(int, *(const __global loose_u16*)at);
  if (IN_TYPE == I16) return CONVERT(int, *(const __global loose_i16*)at);
  if (IN_TYPE == BOOL) return TRUTH_OF(CONVERT(int, *(const __global loose_u8*)at));
  return (CONVERT(int, *(const __global loose_u8*)at) ^ -LOWEST_OF(IN_TYPE)) + LOWEST_OF(IN_TYPE);
}

// Adds row y of the bordered image to the columns' sums, times `sign`.
FUNCTION void add_row(__global int* sums, const Source* in, long y, int sign) {
  const long row = remap(y, in->height, in->border);
  const __global uchar* at = source_address(in, 0, row);
  int x = 0;
  UNROLL_BY(4)
  for (const int end = row < 0 ? 0 : (int)in->length / LANES * LANES; x < end; x += LANES)
    *(__global loose_i32*)(sums + x) += sign * read_integers(at + x * SIZE_OF(IN_TYPE));
  for (const int outside = sign * (int)in->outside, end = row < 0 ? (int)in->length / LANES * LANES : 0;
       x < end; x += LANES)
    *(__global loose_i32*)(sums + x) += outside;
  for (; x < in->length; x++)
    sums[x] += sign * (int)(row < 0 ? in->outside : read_sample(at + x * SIZE_OF(IN_TYPE), IN_TYPE));
}

// Entry x becomes the sum of entry x of `columns` and those of its channel before it. Overflow does no harm.
FUNCTION void sum_from_left(__global int* totals, const __global int* columns, int count) {
  wrapping running[PERIOD_VECTORS];
  UNROLL
  for (int v = 0; v < PERIOD_VECTORS; v++) running[v] = 0;
  for (int x = 0; x < count; x += PERIOD_VECTORS * LANES) {
    UNROLL
    for (int v = 0; v < PERIOD_VECTORS; v++) {
      wrapping period = 0;
      UNROLL
      for (int k = 0; k < PERIOD; k++)
        period += *(const __global loose_u32*)(columns + x + v * LANES - k * CHANNELS);
      *(__global loose_u32*)(totals + x + v * LANES) = running[v] += period;
    }
  }
}

// A slot's lines are the columns' sums, their sums from the left, and where the border's columns are found.
// Each starts with room for zeros.
KERNEL sum_box(Grid grid, Input in_data, Layout in_layout, int border, real outside, Output out_data,
               Layout out_layout, BoxStrip strip, __global real* scratch, real row_weight, real column_weight,
               real scale, real offset) {
  const Item item = item_in(grid);
  const Source in = source_of(item, in_data, in_layout, border, outside);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  __global int* slot = (__global int*)slot_in(scratch, strip);
  for (int k = 0; k < 2 * strip.line_pitch; k++) slot[k] = 0;
  __global int *columns = slot + 4 * LANES, *totals = columns + strip.line_pitch,
               *sources = totals + strip.line_pitch;
  const int length = (int)in.length, before = strip.anchor_x * CHANNELS, span = strip.window_width * CHANNELS;
  const int count = (int)out.length + span - CHANNELS;
  __global int* inner = columns + before;
  for (int k = 0; k < count - length; k++) {
    const int x = k < before ? k - before : k - before + length;
    const long source = remap_sample(x, length, border);
    sources[k] = source < 0 ? x : (int)source;
    inner[x] = (int)outside * strip.window_height;
  }

  const int top = item.group_y * strip.height;
  NO_UNROLL
  for (int y = top - (strip.window_height - 1); y < min(top + strip.height, out.height); y++) {
    add_row(inner, &in, (long)y - strip.anchor_y + strip.window_height - 1, 1);
    if (y < top) continue;
    for (int k = 0; k < before; k++) columns[k] = inner[sources[k]];
    for (int k = before; k < count - length; k++) columns[length + k] = inner[sources[k]];
    sum_from_left(totals, columns, count);
    __global uchar* to = address(out, 0, y);
    UNROLL_BY(2)
    for (int x = 0; x < (int)out.length; x += LANES) {
      const wrapping sum = *(const __global loose_u32*)(totals + x + span - CHANNELS) -
                           *(const __global loose_u32*)(totals + x - CHANNELS);
      const lanes whole = IN_TYPE == U16 ? CONVERT(real, sum) : CONVERT(real, AS_INTS(sum));
      const lanes result = fma(whole * (row_weight * column_weight), ALL(scale), ALL(offset));
      write_block_at(to + x * SIZE_OF(OUT_TYPE), OUT_TYPE, out.length - x, &result);
    }
    add_row(inner, &in, (long)y - strip.anchor_y, -1);
  }
}
