// Runs a filter on a GPU, from a tile in local memory.

KERNEL clfilter_run(Grid grid, Input data0, Layout layout0, Input data1, Layout layout1, Input data2,
                    Layout layout2, Input data3, Layout layout3, Output out_data, Layout out_layout,
                    Geometry geometry, ParameterValues values, const __global real* restrict numbers,
                    int border, real outside) {
  const Item item = item_in(grid);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  SHARED real tiles[INPUTS * DEPTH * TILE_ROWS * TILE_PITCH];
  const int slice = TILE_ROWS * TILE_PITCH;
  FOR_EACH_INPUT (k) {
    const Source in = source_of(item, ONE_OF_FOUR(k, data), ONE_OF_FOUR(k, layout), border, outside);
    NO_UNROLL
    for (int dz = 0; dz < DEPTH; dz++) {
      const Source beside = DEPTH > 1 ? slice_beside(&in, dz - ANCHOR_Z) : in;
      stage_tile(tiles + (k * DEPTH + dz) * slice, &beside, item.group_left - LEFT, item.group_top - ANCHOR_Y,
                 item.index);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item.left >= out.length) return;

  const int first = CENTRE_Z * slice + (item.index / GROUP_X * ROWS + CENTRE_Y) * TILE_PITCH +
                    item.index % GROUP_X * COLS + TAP(CENTRE_X);
  Taps taps = {{tiles}, TILE_PITCH, slice, 1, 0, geometry, 0, 0, (int)item.z, item.frame, numbers};
  UNROLL_BY(UNROLLED_ROWS)
  for (int r = 0; r < ROWS; r++) {
    if (item.top + r >= out.height) break;
    real results[COLS];
    FOR_EACH_COLUMN (c) {
      FOR_EACH_INPUT (k) taps.centre[k] = tiles + (k * DEPTH * slice + first + r * TILE_PITCH + c);
      taps.x = item.left + c, taps.y = item.top + r;
      results[c] = apply_filter(taps, values);
    }
    write_block(out, item.left, item.top + r, results);
  }
}
