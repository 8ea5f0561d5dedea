// Finds the median's key a bit at a time, by counting the keys below a guess. It takes any window.

FUNCTION integers count_below(const Source* in, long left, int top, integers guess) {
  integers count = 0;
  NO_UNROLL
  for (int j = 0; j < HEIGHT; j++) {
    const long row = remap(top + j, in->height, in->border);
    if (row >= 0 && left >= 0 && left + (WIDTH - 1) * CHANNELS + LANES <= in->length) {
      const __global uchar* at = in->data + row * in->pitch + left * IN_SIZE;
      for (int i = 0; i < WIDTH; i++)
        count += (KEY(read_lanes(at + i * (CHANNELS * IN_SIZE), IN_SIZE)) < guess) & 1;
    } else {
      NO_UNROLL
      for (int i = 0; i < WIDTH; i++) count += (KEY(lanes_at(in, left + i * CHANNELS, row)) < guess) & 1;
    }
  }
  return count;
}

KERNEL median(GRID, BORDERED_INPUT, PLANE(out)) {
  const Source in = SOURCE;
  const int y = ITEM_TOP;
  if (y >= out_height) return;
  FOR_EACH_BLOCK (x, out_length) {
    integers key = LOWEST_KEY;
    NO_UNROLL
    for (int bit = KEY_BITS - 1; bit >= 0; bit--) {
      const integers guess = key ^ BIT(bit);
      key = count_below(&in, x - ANCHOR_X * CHANNELS, y - ANCHOR_Y, guess) <= AREA / 2 ? guess : key;
    }
    const lanes value = VALUE(key);
    WRITE_BLOCK(out, x, y, OUT_SIZE, &value);
  }
}
