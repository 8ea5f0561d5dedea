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

FUNCTION lanes fold_panels(const Source* in, long left, long top, Weights weights) {
  lanes total = EMPTY;
  lanes lost = ALL(0);
  NO_UNROLL
  for (int first = 0; first < (WIDTH == 1 ? HEIGHT : WIDTH); first += PANEL) {
    if (WIDTH == 1) {
      lanes part = EMPTY;
      NO_UNROLL
      for (int j = first; j < min(first + PANEL, HEIGHT); j++)
        part = fold_run(part, in, left, remap(top + j, in->height, in->border), j, 1, weights);
      add_compensated(&total, &lost, part);
      continue;
    }
    NO_UNROLL
    for (int j = 0; j < HEIGHT; j++) {
      const long row = remap(top + j, in->height, in->border);
      add_compensated(&total, &lost,
                      fold_run(EMPTY, in, left + first * CHANNELS, row, j * WIDTH + first,
                               min(PANEL, WIDTH - first), weights));
    }
  }
  return total;
}

KERNEL fold(Grid grid, Input in_data, Layout in_layout, int border, real outside, Output out_data,
            Layout out_layout, const __global real* restrict weight_buffer, PassedWeights passed, real scale,
            real offset) {
  const Item item = item_in(grid);
  const Source in = source_of(in_data, in_layout, border, outside);
  const Plane out = plane_of(out_data, out_layout, OUT_TYPE);
  const Weights weights = WEIGHTS_IN(weight_buffer, passed);
  const int y = item.top;
  if (y >= out.height) return;
  FOR_EACH_BLOCK (x, item, out.length) {
    const long left = x - ANCHOR_X * CHANNELS;
    lanes total = ORDER == COMPENSATED ? fold_panels(&in, left, y - ANCHOR_Y, weights) : EMPTY;
    NO_UNROLL
    for (int j = 0; j < (ORDER == COMPENSATED ? 0 : HEIGHT); j++) {
      const long row = remap(y + j - ANCHOR_Y, in.height, border);
      if (ORDER == CHAINED) {
        total = fold_run(total, &in, left, row, j * WIDTH, WIDTH, weights);
      } else if (ORDER == BY_ROWS) {
        total += fold_run(EMPTY, &in, left, row, j * WIDTH, WIDTH, weights);
      } else if (takes_part(weights, WIDTH + j)) {
        total = take(weights, total, WIDTH + j, fold_run(EMPTY, &in, left, row, 0, WIDTH, weights));
      }
    }
    total = finish(total, scale, offset);
    write_block(out, x, y, &total);
  }
}
