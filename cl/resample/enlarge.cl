// Resamples along X and then along Y, under two taps at most along each, with the bytes of across.cl and
// down.cl. Each result reads its own four samples, so that no load waits for another.

typedef struct {
  int count, origin, places[2];
  real weights[2];
} TwoTaps;

FUNCTION TwoTaps taps_of(Line line, const __global LineTaps* all_taps, const __global real* all_weights,
                         long result) {
  const LineTaps taps = all_taps[result];
  const TwoTaps two = {taps.count,
                       taps.origin,
                       {taps.count > 0 ? place_of_tap(line, taps.first) : -1,
                        taps.count > 1 ? place_of_tap(line, taps.first + 1) : -1},
                       {all_weights[2 * result], all_weights[2 * result + 1]}};
  return two;
}

FUNCTION real mixed(TwoTaps taps, real first, real second) {
  const real origin = as_origin(taps.origin == 0 ? first : second);
  const real total = fma(taps.weights[1], second - origin, fma(taps.weights[0], first - origin, ALL(0)));
  return taps.count > 1 ? origin + total : first;
}

// The places of `across` count samples.
FUNCTION real along_row(Plane in, int row, TwoTaps across, real outside) {
  const __global uchar* samples = address(in, 0, max(row, 0));
  real taps[2];
  FOR_EACH (k, 2) {
    const real sample = read_sample(samples + (uint)max(across.places[k], 0) * SIZE_OF(IN_TYPE), IN_TYPE);
    taps[k] = across.places[k] < 0 ? outside : sample;
  }
  return row < 0 ? outside : mixed(across, taps[0], taps[1]);
}

KERNEL enlarge(Grid grid, Input in_data, Layout in_layout, Output out_data, Layout out_layout, real outside,
               Line columns, const __global LineTaps* restrict column_taps,
               const __global real* restrict column_weights, Line rows,
               const __global LineTaps* restrict row_taps, const __global real* restrict row_weights) {
  const Item item = item_in(grid);
  const Plane in = plane_of(item, in_data, in_layout, IN_TYPE);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  // Neighbouring work-items have neighbouring samples.
  const int left = (int)item.group_left + item.index % GROUP_X, length = (int)out.length;
  TwoTaps across[SWEEP], down[ROWS];
  FOR_EACH (c, SWEEP) {
    const int x = min(left + c * GROUP_X, length - 1);
    across[c] = taps_of(columns, column_taps, column_weights, x / CHANNELS);
    FOR_EACH (k, 2) across[c].places[k] = across[c].places[k] * CHANNELS + x % CHANNELS;
  }
  FOR_EACH (r, ROWS) down[r] = taps_of(rows, row_taps, row_weights, min(item.top + r, out.height - 1));
  real results[ROWS][SWEEP];
  FOR_EACH (r, ROWS) {
    FOR_EACH (c, SWEEP)
      results[r][c] = mixed(down[r], along_row(in, down[r].places[0], across[c], outside),
                            along_row(in, down[r].places[1], across[c], outside));
  }
  FOR_EACH (r, ROWS) {
    FOR_EACH (c, SWEEP) {
      if (left + c * GROUP_X < length && item.top + r < out.height)
        write_lanes(address(out, left + c * GROUP_X, item.top + r), OUT_TYPE, results[r][c]);
    }
  }
}
