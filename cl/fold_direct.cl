// The schedule that needs nothing of a device: each tap is read from global memory and tested against the
// border. It runs the windows that are too large for the others, and is the benchmark's naive baseline.

// Folds `count` taps of a row from sample x on, under the weights from `first` on.
FUNCTION lanes fold_run(lanes total, const Source* in, long x, long row, int first, int count, WEIGHTS_IN) {
  if (row >= 0 && x >= 0 && x + (count - 1) * CHANNELS + LANES <= in->length) {
    const __global uchar* at = in->data + row * in->pitch + x * IN_SIZE;
    for (int i = 0; i < count; i++) {
      if (TAKES_PART(first + i))
        total = FOLD(total, first + i, read_lanes(at + i * (CHANNELS * IN_SIZE), IN_SIZE));
    }
    return total;
  }
  NO_UNROLL
  for (int i = 0; i < count; i++) {
    if (TAKES_PART(first + i)) total = FOLD(total, first + i, lanes_at(in, x + i * CHANNELS, row));
  }
  return total;
}

KERNEL fold(GRID, BORDERED_INPUT, PLANE(out), COEFFICIENTS) {
  const Source in = SOURCE;
  const int y = ITEM_TOP;
  if (y >= out_height) return;
  FOR_EACH_BLOCK (x, out_length) {
    const long left = x - ANCHOR_X * CHANNELS;
    lanes total = EMPTY;
    lanes lost = ALL(0);
    NO_UNROLL
    for (int j = 0; j < HEIGHT; j++) {
      const long row = remap(y + j - ANCHOR_Y, in.height, border);
      if (ORDER == CHAINED) {
        total = fold_run(total, &in, left, row, j * WIDTH, WIDTH, weights);
      } else if (ORDER == BY_ROWS) {
        total += fold_run(EMPTY, &in, left, row, j * WIDTH, WIDTH, weights);
      } else if (ORDER == SEPARABLE) {
        if (TAKES_PART(WIDTH + j))
          total = FOLD(total, WIDTH + j, fold_run(EMPTY, &in, left, row, 0, WIDTH, weights));
      } else {
        NO_UNROLL
        for (int i = 0; i < WIDTH; i += 16) {
          const lanes part =
              fold_run(EMPTY, &in, left + i * CHANNELS, row, j * WIDTH + i, min(16, WIDTH - i), weights) -
              lost;
          const lanes sum = total + part;
          lost = (sum - total) - part;
          lost = fabs(lost) < ALL(INFINITY) ? lost : ALL(0);
          total = sum;
        }
      }
    }
    total = FINISH(total);
    WRITE_BLOCK(out, x, y, OUT_SIZE, &total);
  }
}
