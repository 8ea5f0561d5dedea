// A window of WIDTH x HEIGHT pixels whose anchor is (ANCHOR_X, ANCHOR_Y), seen from a block.
//
// A line is one input row as a block needs it: LEFT samples before the block, the block, and RIGHT after it.
// The host rounds LEFT and RIGHT up to whole packs. With LANES > 1 an entry is the vector that starts there.

#define LINE (LEFT + COLS + RIGHT)
#define LINES (ROWS + HEIGHT - 1)

// Where in a line tap i of the block's first sample is.
#define TAP(i) (LEFT + ((i)-ANCHOR_X) * CHANNELS)

// Entries that no tap uses are never loaded, because the compiler drops them.
FUNCTION void read_line(const __global uchar* at, int size, lanes* line) {
  UNROLL
  for (int k = 0; k < LINE; k++) {
    if (k % PACK(size) == 0) read_pack(at + k * size, size, line + k);
  }
}

// The input with its apron (apron.cl). Blocks from (inner_left, inner_top) up to (inner_right, inner_bottom)
// have all their windows inside the image.
#define APRONED_INPUT                                                                                \
  INPUT(in), const __global uchar *restrict apron, long inner_left, long inner_right, int inner_top, \
      int inner_bottom, long sides_pitch, long sides_skip, long caps_start, long caps_pitch, int caps_skip

// Declares `at`, the first line of the block at (x, y), and `pitch`, which leads to its further lines.
#define FIND_LINES(x, y, size)                                                                       \
  const bool at_side = (x) < inner_left || (x) >= inner_right;                                       \
  const bool at_cap = (y) < inner_top || (y) >= inner_bottom;                                        \
  const long pitch = at_side ? sides_pitch : at_cap ? caps_pitch : in_pitch;                         \
  const __global uchar* at =                                                                         \
      at_side  ? apron + (y)*pitch + ((x) < inner_left ? (x) : (x)-sides_skip) * (size)              \
      : at_cap ? apron + caps_start + ((y) < inner_top ? (y) : (y)-caps_skip) * pitch + (x) * (size) \
               : ADDRESS(in, (x)-LEFT, (y)-ANCHOR_Y, size)
