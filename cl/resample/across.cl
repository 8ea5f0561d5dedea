// Resamples along X. A work-item has a pixel in each of ROWS rows at a time, and those share their weights.

#define FOR_EACH_SAMPLE(r, c) \
  FOR_EACH (r, ROWS)          \
    FOR_EACH (c, CHANNELS)

FUNCTION real tap_in_row(const __global uchar* row, int place, int channel) {
  return read_sample(row + ((long)place * CHANNELS + channel) * SIZE_OF(IN_TYPE), IN_TYPE);
}

KERNEL resample_across(Grid grid, Input in_data, Layout in_layout, Output out_data, Layout out_layout,
                       real outside, Line line, const __global LineTaps* restrict all_taps,
                       const __global real* restrict all_weights) {
  const Item item = item_in(grid);
  const Plane in = plane_of(item, in_data, in_layout, IN_TYPE);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  if (item.top >= out.height) return;
  const __global uchar* rows[ROWS];
  FOR_EACH (r, ROWS) rows[r] = address(in, 0, min(item.top + r, out.height - 1));
  FOR_EACH_BLOCK (x, item, out.length / CHANNELS) {
    const LineTaps taps = all_taps[x];
    const __global real* weights = all_weights + x * line.most_taps;
    const int heaviest = taps.count > 0 ? place_of_tap(line, taps.first + taps.origin) : -1;
    real results[ROWS][CHANNELS], totals[ROWS][CHANNELS];
    FOR_EACH_SAMPLE (r, c) results[r][c] = heaviest < 0 ? outside : tap_in_row(rows[r], heaviest, c);
    if (taps.count > 1) {
      FOR_EACH_SAMPLE (r, c) results[r][c] = as_origin(results[r][c]), totals[r][c] = 0;
      NO_UNROLL
      for (int k = 0; k < taps.count; k++) {
        const int place = place_of_tap(line, taps.first + k);
        if (place < 0) {
          FOR_EACH_SAMPLE (r, c) totals[r][c] = fma(weights[k], outside - results[r][c], totals[r][c]);
        } else {
          FOR_EACH_SAMPLE (r, c)
            totals[r][c] = fma(weights[k], tap_in_row(rows[r], place, c) - results[r][c], totals[r][c]);
        }
      }
      FOR_EACH_SAMPLE (r, c) results[r][c] += totals[r][c];
    }
    FOR_EACH_SAMPLE (r, c) {
      if (item.top + r < out.height)
        write_lanes(address(out, x * CHANNELS + c, item.top + r), OUT_TYPE, results[r][c]);
    }
  }
}
