// Resamples along X and then along Y, under two taps at most along each, with the bytes of across.cl and
// down.cl. A work-item walks down SWEEP columns, and keeps the last two rows that it has resampled along X.

typedef struct {
  int count, origin, places[2];
  real weights[2];
} TwoTaps;

FUNCTION TwoTaps taps_of(Line line, const __global LineTaps* all_taps, const __global real* all_weights, long result) {
  const LineTaps taps = all_taps[result];
  const TwoTaps two = {taps.count, taps.origin,
                       {taps.count > 0 ? place_of_tap(line, taps.first) : -1, taps.count > 1 ? place_of_tap(line, taps.first + 1) : -1},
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
  if (row < 0) return outside;
  real taps[2];
  FOR_EACH (k, 2) taps[k] = across.places[k] < 0 ? outside : read_sample(address(in, across.places[k], row), IN_TYPE);
  return mixed(across, taps[0], taps[1]);
}

KERNEL enlarge(Grid grid, Input in_data, Layout in_layout, Output out_data, Layout out_layout, real outside, Line columns,
               const __global LineTaps* restrict column_taps, const __global real* restrict column_weights, Line rows,
               const __global LineTaps* restrict row_taps, const __global real* restrict row_weights) {
  const Item item = item_in(grid);
  const Plane in = plane_of(item, in_data, in_layout, IN_TYPE);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  // Neighbouring work-items have neighbouring samples.
  const int left = (int)item.group_left + item.index % GROUP_X, length = (int)out.length;
  TwoTaps across[SWEEP];
  real upper[SWEEP], lower[SWEEP];
  FOR_EACH (c, SWEEP) {
    const int x = min(left + c * GROUP_X, length - 1);
    across[c] = taps_of(columns, column_taps, column_weights, x / CHANNELS);
    FOR_EACH (k, 2) across[c].places[k] = across[c].places[k] * CHANNELS + x % CHANNELS;
    upper[c] = lower[c] = outside;
  }
  int upper_row = -1, lower_row = -1;
  NO_UNROLL
  for (int y = item.top; y < min(item.top + ROWS, out.height); y++) {
    const TwoTaps down = taps_of(rows, row_taps, row_weights, y);
    if (down.places[0] == lower_row) {
      FOR_EACH (c, SWEEP) upper[c] = lower[c];
    } else if (down.places[0] != upper_row) {
      FOR_EACH (c, SWEEP) upper[c] = along_row(in, down.places[0], across[c], outside);
    }
    upper_row = down.places[0];
    if (down.count > 1 && down.places[1] != lower_row) {
      lower_row = down.places[1];
      FOR_EACH (c, SWEEP) lower[c] = along_row(in, lower_row, across[c], outside);
    }
    FOR_EACH (c, SWEEP) {
      if (left + c * GROUP_X < length) write_lanes(address(out, left + c * GROUP_X, y), OUT_TYPE, mixed(down, upper[c], lower[c]));
    }
  }
}
