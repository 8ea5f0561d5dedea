// The median of each window: the value that AREA / 2 others are sorted before. NaN sorts last.

#define AREA (WIDTH * HEIGHT)

#ifdef NETWORK

// Small windows go through a selection network: pairs of places to put in order, after which the median
// stands at NETWORK_RESULT. It begins by sorting each row, which the compiler shares among a block's windows.
TABLE uchar network[] = NETWORK;

// Integer samples are never negative, so that their bits already sort as they do.
#define KEY(value) (IN_SIZE < 4 ? AS_INTEGERS(value) : to_key(value))
#define VALUE(key) (IN_SIZE < 4 ? AS_LANES(key) : from_key(key))

KERNEL median(GRID, APRONED_INPUT, PLANE(out)) {
  const int top = ITEM_TOP;
  if (top >= out_height) return;
  FOR_EACH_BLOCK (x, out_length) {
    FIND_LINES(x, top, IN_SIZE);
    lanes lines[LINES][LINE];
    UNROLL
    for (int t = 0; t < LINES; t++) read_line(at + t * pitch, IN_SIZE, lines[t]);

    UNROLL
    for (int r = 0; r < ROWS; r++) {
      lanes medians[COLS];
      FOR_EACH_COLUMN (c) {
        integers keys[AREA];
        UNROLL
        for (int k = 0; k < AREA; k++) keys[k] = KEY(lines[r + k / WIDTH][TAP(k % WIDTH) + c]);
        UNROLL
        for (int k = 0; k < NETWORK_LENGTH; k += 2) {
          const integers a = keys[network[k]], b = keys[network[k + 1]];
          keys[network[k]] = min(a, b);
          keys[network[k + 1]] = max(a, b);
        }
        medians[c] = VALUE(keys[NETWORK_RESULT]);
      }
      if (top + r < out_height) WRITE_BLOCK(out, x, top + r, OUT_SIZE, medians);
    }
  }
}

#else

// Larger windows find the median's key a bit at a time, by counting the keys below a guess.
#define KEY(value) (IN_SIZE < 4 ? CONVERT(integer, value) : to_key(value))
#define VALUE(key) (IN_SIZE < 4 ? CONVERT(real, key) : from_key(key))
#define KEY_BITS (IN_SIZE < 4 ? 8 * IN_SIZE : 8 * REAL_SIZE)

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
    // Float keys have a sign, so that their search starts from the lowest key and first flips that bit.
    integers key = IN_SIZE < 4 ? 0 : ~INTEGER_MAX;
    NO_UNROLL
    for (int bit = KEY_BITS - 1; bit >= 0; bit--) {
      const integers guess = key ^ (integer)((ulong)1 << bit);
      key = count_below(&in, x - ANCHOR_X * CHANNELS, y - ANCHOR_Y, guess) <= AREA / 2 ? guess : key;
    }
    const lanes value = VALUE(key);
    WRITE_BLOCK(out, x, y, OUT_SIZE, &value);
  }
}

#endif
