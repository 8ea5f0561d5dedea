// A window of WIDTH x HEIGHT x DEPTH pixels whose anchor is (ANCHOR_X, ANCHOR_Y, ANCHOR_Z), seen from a
// block.
//
// A line is one input row as a block needs it: LEFT samples before the block, the block, and RIGHT after it.
// The host rounds LEFT and RIGHT up to whole packs. With LANES > 1 an entry is the vector that starts there.

#define LINE (LEFT + COLS + RIGHT)
#define LINES (ROWS + HEIGHT - 1)

// Where in a line tap i of the block's first sample is.
#define TAP(i) (LEFT + ((i)-ANCHOR_X) * CHANNELS)

// Entries that no tap uses are never loaded, because the compiler drops them.
FUNCTION void read_line(const __global uchar* at, lanes* line) {
  UNROLL
  for (int k = 0; k < LINE; k++) {
    if (k % PACK(IN_TYPE) == 0) read_pack(at + k * SIZE_OF(IN_TYPE), IN_TYPE, line + k);
  }
}

// Where the parts of an apron (apron.cl) lie. Blocks from (inner_left, inner_top) up to (inner_right,
// inner_bottom) have all their windows inside the image, and need none.
typedef struct {
  long inner_left, inner_right;
  long sides_pitch, sides_skip;  // `skip` is the samples, or the rows, that are cut out of the middle.
  long caps_start, caps_pitch;
  long slice_pitch;
  int inner_top, inner_bottom;
  int caps_skip;
  int slices;  // Of a frame. If the windows have a depth, the last is the slice beyond the volume.
} ApronLayout;
HAS_SIZE(ApronLayout, 72);

// The apron of slice z.
FUNCTION const __global uchar* apron_of(const __global uchar* aprons, ApronLayout layout, Item item, long z) {
  return aprons + ((long)item.frame * layout.slices + z) * layout.slice_pitch;
}

// The lines of a block, in the image or in its apron.
typedef struct {
  const __global uchar* first;
  long pitch;
} Lines;

FUNCTION Lines lines_at(Plane in, const __global uchar* apron, ApronLayout layout, long x, int y) {
  const bool at_side = x < layout.inner_left || x >= layout.inner_right;
  const bool at_cap = y < layout.inner_top || y >= layout.inner_bottom;
  const long side_x = x < layout.inner_left ? x : x - layout.sides_skip;
  const int cap_y = y < layout.inner_top ? y : y - layout.caps_skip;
  Lines lines;
  lines.pitch = at_side ? layout.sides_pitch : at_cap ? layout.caps_pitch : in.pitch;
  lines.first = at_side  ? apron + y * lines.pitch + side_x * SIZE_OF(IN_TYPE)
                : at_cap ? apron + layout.caps_start + cap_y * lines.pitch + x * SIZE_OF(IN_TYPE)
                         : address(in, x - LEFT, y - ANCHOR_Y);
  return lines;
}

// Likewise in slice z of the volume that `in` is the work-item's slice of. With -1 all lines hold the
// border's constant.
FUNCTION Lines lines_in_slice(Plane in, Layout in_layout, const __global uchar* aprons, ApronLayout layout,
                              Item item, long x, long z) {
  in.data += (z - item.z) * in_layout.slice_pitch;
  Lines lines = lines_at(in, apron_of(aprons, layout, item, z), layout, x, item.top);
  if (z < 0) lines.first = apron_of(aprons, layout, item, in_layout.depth), lines.pitch = 0;
  return lines;
}
