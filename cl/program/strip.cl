// Runs a filter on a CPU, from a tile of the work-item's own. Where LANES is 1, the compiler makes vectors of
// the loop along a row if it can.

#define STAGED ((LEFT + RIGHT) / LANES + SWEEP)

KERNEL clfilter_run(Grid grid, Input data0, Layout layout0, Input data1, Layout layout1, Input data2,
                    Layout layout2, Input data3, Layout layout3, Output out_data, Layout out_layout,
                    Geometry geometry, ParameterValues values, const __global real* restrict numbers,
                    int border, real outside) {
  const Item item = item_in(grid);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  const int vectors = ((int)min((long)(SWEEP * LANES), out.length - item.left) + LANES - 1) / LANES;
  const int rows = min(ROWS, out.height - item.top);
  const Wanted whole_line = {item.left - LEFT, item.left + vectors * LANES + RIGHT};
  lanes tiles[INPUTS][DEPTH][LINES][STAGED];
  Taps taps = {
      {(const real*)tiles}, STAGED * LANES, LINES * STAGED * LANES, 1, 0, geometry, 0, 0, (int)item.z,
      item.frame,           numbers};
  // A row is filtered as soon as its last line has come, while the lines are in the first cache.
  NO_UNROLL
  for (int t = 0; t < rows + HEIGHT - 1; t++) {
    FOR_EACH_INPUT (k) {
      const Source in = source_of(item, ONE_OF_FOUR(k, data), ONE_OF_FOUR(k, layout), border, outside);
      NO_UNROLL
      for (int dz = 0; dz < DEPTH; dz++) {
        const Source beside = DEPTH > 1 ? slice_beside(&in, dz - ANCHOR_Z) : in;
        stage_row(tiles[k][dz][t], 1, &beside, item.left - LEFT, item.top - ANCHOR_Y + t,
                  vectors + STAGED - SWEEP, whole_line);
      }
    }
    const int r = t - (HEIGHT - 1);
    for (int v = 0; r >= 0 && v < vectors; v++) {
      FOR_EACH_INPUT (k) taps.centre[k] = (const real*)(tiles[k][CENTRE_Z][r + CENTRE_Y] + v) + TAP(CENTRE_X);
      taps.x = item.left + v * LANES, taps.y = item.top + r;
      const lanes result = apply_filter(taps, values);
      write_block(out, taps.x, taps.y, &result);
    }
  }
}
