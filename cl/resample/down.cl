// Resamples along Y: each row of the output is a weighted sum of some of the input's.

KERNEL resample_down(Grid grid, Input in_data, Layout in_layout, Output out_data, Layout out_layout,
                     real outside, Line line, const __global LineTaps* restrict all_taps,
                     const __global real* restrict all_weights) {
  const Item item = item_in(grid);
  const Plane in = plane_of(item, in_data, in_layout, IN_TYPE);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  if (item.top >= out.height) return;
  const LineTaps taps = all_taps[item.top];
  const __global real* weights = all_weights + (long)item.top * line.most_taps;
  FOR_EACH_BLOCK (x, item, out.length) {
    lanes results[BLOCKS * COLS];
    mix_rows(in, x, line, taps, weights, outside, results);
    FOR_EACH (b, BLOCKS) {
      if (b == 0 || x + b * BLOCK < out.length) write_block(out, x + b * BLOCK, item.top, results + b * COLS);
    }
    x += RUN - BLOCK;  // The loop adds the last BLOCK.
  }
}
