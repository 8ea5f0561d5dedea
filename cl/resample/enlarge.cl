// Resamples along X and then along Y, under two taps at most along each, with the bytes of across.cl and
// down.cl. Each result reads its own four samples, so that no load waits for another.

// The heavier tap of a result, and the lighter. A place of -1 stands for the border's constant.
typedef struct {
  int heavy, light;
  real light_weight;
  real zero;  // What the sum starts from. A single tap has -0, which leaves any sample as it is.
  int count;
} TwoTaps;

FUNCTION TwoTaps taps_of(Line line, const __global LineTaps* all_taps, const __global real* all_weights,
                         long result) {
  const LineTaps taps = all_taps[result];
  const int heavy = taps.count > 0 ? place_of_tap(line, taps.first + taps.origin) : -1;
  const real zero = taps.count > 1 ? ALL(0) : -ALL(0);
  const TwoTaps two = {heavy, taps.count > 1 ? place_of_tap(line, taps.first + 1 - taps.origin) : heavy,
                       taps.count > 1 ? all_weights[2 * result + 1 - taps.origin] : zero, zero, taps.count};
  return two;
}

// If the heavier sample is finite, it is the origin, and its own term is 0. Otherwise this gives NaN.
FUNCTION real mixed_quickly(TwoTaps taps, real heavy, real light) {
  return heavy + fma(taps.light_weight, light - heavy, taps.zero);
}

FUNCTION real mixed(TwoTaps taps, real heavy, real light) {
  if (taps.count < 2) return heavy;
  // Both weights are above 0, and so cannot change an infinity or a NaN.
  return fabs(heavy) < INFINITY ? mixed_quickly(taps, heavy, light) : heavy + light;
}

// Here and below, the places of `across` count samples.
FUNCTION real along_row(Plane in, int row, TwoTaps across, real outside) {
  if (row < 0) return outside;
  return mixed(across, across.heavy < 0 ? outside : read_sample(address(in, across.heavy, row), IN_TYPE),
               across.light < 0 ? outside : read_sample(address(in, across.light, row), IN_TYPE));
}

FUNCTION real quickly_along(const __global uchar* row, TwoTaps across) {
  return mixed_quickly(across, read_sample(row + (uint)across.heavy * SIZE_OF(IN_TYPE), IN_TYPE),
                       read_sample(row + (uint)across.light * SIZE_OF(IN_TYPE), IN_TYPE));
}

FUNCTION TwoTaps taps_of_sample(Line line, const __global LineTaps* all_taps,
                                const __global real* all_weights, int x) {
  TwoTaps taps = taps_of(line, all_taps, all_weights, x / CHANNELS);
  taps.heavy = taps.heavy * CHANNELS + x % CHANNELS, taps.light = taps.light * CHANNELS + x % CHANNELS;
  return taps;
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
  TwoTaps across[SWEEP];
  bool is_inside = left + (SWEEP - 1) * GROUP_X < length;
  FOR_EACH (c, SWEEP) {
    across[c] = taps_of_sample(columns, column_taps, column_weights, min(left + c * GROUP_X, length - 1));
    is_inside = is_inside && (across[c].heavy | across[c].light) >= 0;
  }
  NO_UNROLL
  for (int y = item.top; y < min(item.top + ROWS, out.height); y++) {
    const TwoTaps down = taps_of(rows, row_taps, row_weights, y);
    __global uchar* results = address(out, left, y);
    // Most rows need neither the border's constant, nor care for what is not finite.
    bool is_done = is_inside && (down.heavy | down.light) >= 0;
    if (is_done) {
      real own[SWEEP];
      FOR_EACH (c, SWEEP)
        own[c] = mixed_quickly(down, quickly_along(address(in, 0, down.heavy), across[c]),
                               quickly_along(address(in, 0, down.light), across[c]));
      FOR_EACH (c, SWEEP) {
        write_lanes(results + c * GROUP_X * SIZE_OF(OUT_TYPE), OUT_TYPE, own[c]);
        is_done &= own[c] == own[c];
      }
    }
    NO_UNROLL
    for (int c = 0; !is_done && c < SWEEP && left + c * GROUP_X < length; c++) {
      const TwoTaps own = taps_of_sample(columns, column_taps, column_weights, left + c * GROUP_X);
      write_lanes(
          results + c * GROUP_X * SIZE_OF(OUT_TYPE), OUT_TYPE,
          mixed(down, along_row(in, down.heavy, own, outside), along_row(in, down.light, own, outside)));
    }
  }
}
