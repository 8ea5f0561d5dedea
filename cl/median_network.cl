// Small windows go through a selection network: pairs of places to put in order, after which the median
// stands at NETWORK_RESULT. It begins by sorting each row, which the compiler shares among a block's windows.

TABLE uchar network[] = NETWORK;

// Integer samples are never negative, so that their bits already sort as they do.
#define PLAIN_KEY(value) (IN_SIZE < 4 ? AS_INTEGERS(value) : to_key(value))
#define PLAIN_VALUE(key) (IN_SIZE < 4 ? AS_LANES(key) : from_key(key))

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
        for (int k = 0; k < AREA; k++) keys[k] = PLAIN_KEY(lines[r + k / WIDTH][TAP(k % WIDTH) + c]);
        UNROLL
        for (int k = 0; k < NETWORK_LENGTH; k += 2) {
          const integers a = keys[network[k]], b = keys[network[k + 1]];
          keys[network[k]] = min(a, b);
          keys[network[k + 1]] = max(a, b);
        }
        medians[c] = PLAIN_VALUE(keys[NETWORK_RESULT]);
      }
      if (top + r < out_height) WRITE_BLOCK(out, x, top + r, OUT_SIZE, medians);
    }
  }
}
