// Resamples along Y: each row of the output is a weighted sum of some of the input's.

FUNCTION void read_tap(Plane in, long x, int row, real outside, lanes* values) {
  FOR_EACH_COLUMN (c) values[c] = ALL(outside);
  if (row >= 0) read_block(in, x, row, values);
}

KERNEL resample_down(Grid grid, Input in_data, Layout in_layout, Output out_data, Layout out_layout,
                     real outside, Line line, const __global LineTaps* restrict all_taps,
                     const __global real* restrict all_weights) {
  const Item item = item_in(grid);
  const Plane in = plane_of(item, in_data, in_layout, IN_TYPE);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  if (item.top >= out.height) return;
  const LineTaps taps = all_taps[item.top];
  const __global real* weights = all_weights + (long)item.top * line.most_taps;
  const int heaviest = taps.count > 0 ? place_of_tap(line, taps.first + taps.origin) : -1;
  FOR_EACH_BLOCK (x, item, out.length) {
    lanes results[COLS], totals[COLS];
    read_tap(in, x, heaviest, outside, results);
    if (taps.count > 1) {
      FOR_EACH_COLUMN (c) results[c] = as_origin(results[c]), totals[c] = ALL(0);
      UNROLL_BY(2)
      for (int k = 0; k < taps.count; k++) {
        lanes values[COLS];
        read_tap(in, x, place_of_tap(line, taps.first + k), outside, values);
        FOR_EACH_COLUMN (c) totals[c] = fma(ALL(weights[k]), values[c] - results[c], totals[c]);
      }
      FOR_EACH_COLUMN (c) results[c] += totals[c];
    }
    write_block(out, x, item.top, results);
  }
}
