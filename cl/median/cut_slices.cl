// Writes the slices (slices.cl) of the bordered image.

KERNEL slice(Grid grid, Input in_data, Layout in_layout, int border, real outside, Output slices_data,
             Layout slices_layout) {
  const Item item = item_in(grid);
  const Source in = source_of(in_data, in_layout, border, outside);
  const Plane slices = plane_of(slices_data, slices_layout, REAL_TYPE);
  const int rows = item.top;
  if (rows >= slices.height / KEY_BITS) return;
  FOR_EACH_BLOCK (x, item, slices.length) {
    integers words[KEY_BITS];
    UNROLL
    for (int bit = 0; bit < KEY_BITS; bit++) words[bit] = 0;
    NO_UNROLL
    for (int j = 0; j < WORD; j++) {
      const long row = remap((long)rows * WORD + j - ANCHOR_Y, in.height, border);
      const integers key = KEY(lanes_at(&in, x - ANCHOR_X * CHANNELS, row)) ^ LOWEST_KEY;
      UNROLL
      for (int bit = 0; bit < KEY_BITS; bit++) words[bit] |= (key & BIT(bit)) == 0 ? (integers)BIT(j) : 0;
    }
    UNROLL
    for (int bit = 0; bit < KEY_BITS; bit++) *words_at(slices, x, rows, bit) = words[bit];
  }
}
