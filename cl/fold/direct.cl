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

FUNCTION lanes fold_column_panels(const Source* in, long left, long top, Weights weights) {
  lanes total = EMPTY, lost = ALL(0);
  NO_UNROLL
  for (int first = 0; first < HEIGHT; first += PANEL) {
    lanes part = EMPTY;
    NO_UNROLL
    for (int j = first; j < min(first + PANEL, HEIGHT); j++)
      part = fold_run(part, in, left, remap(top + j, in->height, in->border), j, 1, weights);
    add_compensated(&total, &lost, part);
  }
  return total;
}

FUNCTION lanes fold_window(const Source* in, long left, long top, Weights weights) {
  if (ORDER == COMPENSATED && WIDTH == 1 && DEPTH == 1) return fold_column_panels(in, left, top, weights);
  lanes total = EMPTY, lost = ALL(0);
  NO_UNROLL
  for (int first = 0; first < (ORDER == COMPENSATED ? WIDTH : 1); first += PANEL) {
    NO_UNROLL
    for (int j = 0; j < HEIGHT * DEPTH; j++) {
      const Source slice = DEPTH > 1 ? slice_beside(in, j / HEIGHT - ANCHOR_Z) : *in;
      const long row = remap(top + j % HEIGHT, slice.height, slice.border);
      if (ORDER == CHAINED) {
        total = fold_run(total, &slice, left, row, j * WIDTH, WIDTH, weights);
      } else if (ORDER == BY_ROWS) {
        total += fold_run(EMPTY, &slice, left, row, j * WIDTH, WIDTH, weights);
      } else if (ORDER == COMPENSATED) {
        add_compensated(&total, &lost,
                        fold_run(EMPTY, &slice, left + first * CHANNELS, row, j * WIDTH + first,
                                 min(PANEL, WIDTH - first), weights));
      } else if (takes_part(weights, WIDTH + j)) {
        total = take(weights, total, WIDTH + j, fold_run(EMPTY, &slice, left, row, 0, WIDTH, weights));
      }
    }
  }
  return total;
}

KERNEL fold(Grid grid, Input in_data, Layout in_layout, int border, real outside, Output out_data,
            Layout out_layout, const __global real* restrict weight_buffer, PassedWeights passed, real scale,
            real offset, Input second_data, Layout second_layout, Numbers numbers) {
  const Item item = item_in(grid);
  const Source in = source_of(item, in_data, in_layout, border, outside);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  const Weights weights = WEIGHTS_IN(weight_buffer, passed);
  const Ending ending = {scale, offset, plane_of(item, second_data, second_layout, SECOND_TYPE), numbers};
  const int y = item.top;
  if (y >= out.height) return;
  FOR_EACH_BLOCK (x, item, out.length) {
    lanes total = fold_window(&in, x - ANCHOR_X * CHANNELS, y - ANCHOR_Y, weights);
    end_block(&total, &ending, x, y);
    write_block(out, x, y, &total);
  }
}
