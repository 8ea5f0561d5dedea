// The schedule that needs nothing of a device: each tap is read from global memory and tested against the
// border. It runs the windows that are too large for the others, and is the benchmark's naive baseline.

// Folds `count` taps of a row from sample x on, under the weights from `first` on.
FUNCTION lanes fold_run(lanes total, const Source* in, long x, long row, int first, int count,
                        Weights weights) {
  if (row >= 0 && x >= 0 && x + (count - 1) * CHANNELS + LANES <= in->length) {
    const __global uchar* at = source_address(in, x, row);
    for (int i = 0; i < count; i++) {
      if (takes_part(weights, first + i))
        total = take(weights, total, first + i, read_lanes(at + i * (CHANNELS * SIZE_OF(IN_TYPE)), IN_TYPE));
    }
    return total;
  }
  NO_UNROLL
  for (int i = 0; i < count; i++) {
    if (takes_part(weights, first + i))
      total = take(weights, total, first + i, lanes_at(in, x + i * CHANNELS, row));
  }
  return total;
}

KERNEL fold(Grid grid, Input in_data, Layout in_layout, int border, real outside, Output out_data,
            Layout out_layout, const __global real* restrict weights, real scale, real offset) {
  const Item item = item_in(grid);
  const Source in = source_of(in_data, in_layout, border, outside);
  const Plane out = plane_of(out_data, out_layout, OUT_TYPE);
  const int y = item.top;
  if (y >= out.height) return;
  FOR_EACH_BLOCK (x, item, out.length) {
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
        if (takes_part(weights, WIDTH + j))
          total = take(weights, total, WIDTH + j, fold_run(EMPTY, &in, left, row, 0, WIDTH, weights));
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
    total = finish(total, scale, offset);
    write_block(out, x, y, &total);
  }
}
