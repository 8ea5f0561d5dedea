// For CPUs: any rank of bytes under a rectangle, at a cost that does not grow with it (Perreault and Hebert
// 2007).
//
// A work-item moves down a strip of one channel, and keeps a histogram of each of the strip's columns over
// the window's height. Along a row, the window's histogram gains one column's and loses another's. It has two
// levels: 16 coarse bins, and in each 16 fine ones that are brought up to date only when they are looked at.

typedef struct {
  int width, height;  // A work-item's outputs, in pixels.
  int window_width, window_height;
  int anchor_x, anchor_y;
  int rank;
  int slot_bytes;
} HistogramStrip;
HAS_SIZE(HistogramStrip, 32);

// Bin k counts the values up to and with k.
typedef ushort16 Bins;
// Those of a whole window. WIDE_BINS says that it has too many pixels for 16 bits.
#if WIDE_BINS
typedef int bin_count;
#else
typedef ushort bin_count;
#endif
typedef bin_count __attribute__((ext_vector_type(16))) WindowBins;

FUNCTION WindowBins widened(Bins bins) { return __builtin_convertvector(bins, WindowBins); }

// A slot of scratch memory holds these, each for all columns.
typedef struct {
  __global Bins *coarse, *fine;  // A coarse bin's fine ones are `count` apart.
  __global long* offsets;        // In a row of the image, or -1 for the border's constant.
  int count;
} Columns;

FUNCTION Bins bins_from(int value) {
  const short16 places = (short16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  return as_ushort16(places >= (short)value) >> 15;
}

// Counts the samples of row y, or with `leaves` takes them out again.
FUNCTION void count_row(Columns columns, const Bins* steps, const Source* in, long y, bool leaves) {
  const long row = remap(y, in->height, in->border);
  const __global uchar* samples = source_address(in, 0, row);
  const int outside = (int)in->outside - LOWEST_OF(IN_TYPE);
  for (int x = 0; x < columns.count; x++) {
    const long offset = columns.offsets[x];
    const int value = (row | offset) < 0 ? outside : samples[offset] ^ -LOWEST_OF(IN_TYPE);
    __global Bins* fine = columns.fine + (value >> 4) * columns.count + x;
    columns.coarse[x] += leaves ? -steps[value >> 4] : steps[value >> 4];
    *fine += leaves ? -steps[value & 15] : steps[value & 15];
  }
}

// The bin that holds a rank.
FUNCTION int bin_of(WindowBins bins, int rank) {
  const short16 is_before = __builtin_convertvector(bins <= (bin_count)rank, short16);
#ifdef __AVX2__
  typedef char __attribute__((vector_size(32))) bytes;
  return __builtin_popcount(__builtin_ia32_pmovmskb256((bytes)is_before)) / 2;
#else
  const short8 eight = is_before.lo + is_before.hi;
  const short4 four = eight.lo + eight.hi;
  return -(four.x + four.y + four.z + four.w);
#endif
}

FUNCTION WindowBins sum_of(const __global Bins* bins, int count) {
  WindowBins sum = 0;
  for (int k = 0; k < count; k++) sum += widened(bins[k]);
  return sum;
}

FUNCTION void rank_row(Columns columns, HistogramStrip strip, __global uchar* to) {
  const int side = strip.window_width;
  union {
    WindowBins all;
    bin_count each[16];
  } coarse = {sum_of(columns.coarse, side - 1)};
  WindowBins fine[16];
  int fine_at[16];  // The window that each is of.
  for (int k = 0; k < 16; k++) fine_at[k] = -side;
  for (int x = 0; x <= columns.count - side; x++) {
    coarse.all += widened(columns.coarse[x + side - 1]);
    const int bin = bin_of(coarse.all, strip.rank);
    const int before = bin > 0 ? coarse.each[bin - 1] : 0;
    coarse.all -= widened(columns.coarse[x]);

    const __global Bins* of_bin = columns.fine + bin * columns.count;
    WindowBins counts;
    if (2 * (x - fine_at[bin]) > side) {
      counts = sum_of(of_bin + x, side);
    } else {
      counts = fine[bin];
      NO_UNROLL
      for (int k = fine_at[bin]; k < x; k++) counts += widened(of_bin[k + side]) - widened(of_bin[k]);
    }
    fine[bin] = counts, fine_at[bin] = x;
    to[x * CHANNELS] = (16 * bin + bin_of(counts, strip.rank - before)) ^ -LOWEST_OF(IN_TYPE);
  }
}

KERNEL rank_by_histogram(Grid grid, Input in_data, Layout in_layout, int border, real outside,
                         Output out_data, Layout out_layout, HistogramStrip strip, __global uchar* scratch) {
  const Item item = item_in(grid);
  const Source in = source_of(item, in_data, in_layout, border, outside);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  const long first = (long)(item.group_x / CHANNELS) * strip.width;
  const long left = first * CHANNELS + item.group_x % CHANNELS;
  const int top = item.group_y * strip.height;

  Columns columns;
  columns.count = (int)min((long)strip.width, out.length / CHANNELS - first) + strip.window_width - 1;
  columns.coarse = (__global Bins*)(scratch + (long)slot_of_group() * strip.slot_bytes);
  columns.fine = columns.coarse + columns.count;
  columns.offsets = (__global long*)(columns.fine + 16 * columns.count);
  for (int k = 0; k < 17 * columns.count; k++) columns.coarse[k] = 0;
  for (int x = 0; x < columns.count; x++)
    columns.offsets[x] = remap_sample(left + (x - strip.anchor_x) * CHANNELS, in.length, border);
  Bins steps[16];
  for (int k = 0; k < 16; k++) steps[k] = bins_from(k);

  NO_UNROLL
  for (int y = top - (strip.window_height - 1); y < min(top + strip.height, out.height); y++) {
    count_row(columns, steps, &in, (long)y - strip.anchor_y + strip.window_height - 1, false);
    if (y < top) continue;
    rank_row(columns, strip, address(out, left, y));
    count_row(columns, steps, &in, (long)y - strip.anchor_y, true);
  }
}
