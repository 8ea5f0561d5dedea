// A group stages its input in local memory, and each work-item folds a block from there.
// A tall window is taken in slabs of SLAB rows, so that the tile fits, and a deep one slice by slice.

// Two rows that take two lines in a round share their weights.
#if !SMALL && ROWS == 2
#define UNROLL_LINES UNROLL_BY(2)
#else
#define UNROLL_LINES UNROLL_IF_SMALL
#endif

KERNEL fold(Grid grid, Input in_data, Layout in_layout, int border, real outside, Output out_data,
            Layout out_layout, const __global real* restrict weight_buffer, PassedWeights passed, real scale,
            real offset, Input second_data, Layout second_layout, Numbers numbers) {
  const Item item = item_in(grid);
  const Source in = source_of(item, in_data, in_layout, border, outside);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  const Weights weights = WEIGHTS_IN(weight_buffer, passed);
  SHARED real tile[TILE_ROWS * TILE_PITCH];
  const __local real* corner =
      tile + item.index / GROUP_X * (ROWS * TILE_PITCH) + item.index % GROUP_X * COLS;

  real totals[ROWS][COLS];
  UNROLL
  for (int r = 0; r < ROWS; r++) {
    FOR_EACH_COLUMN (c) totals[r][c] = EMPTY;
  }

  NO_UNROLL
  for (int k = 0; k < DEPTH * ((HEIGHT + SLAB - 1) / SLAB); k++) {
    const int dz = k / ((HEIGHT + SLAB - 1) / SLAB), first = k % ((HEIGHT + SLAB - 1) / SLAB) * SLAB;
    const Source slice = DEPTH > 1 ? slice_beside(&in, dz - ANCHOR_Z) : in;
    if (SLAB < HEIGHT || DEPTH > 1) barrier(CLK_LOCAL_MEM_FENCE);
    stage_tile(tile, &slice, item.group_left - LEFT, item.group_top - ANCHOR_Y + first, item.index);
    barrier(CLK_LOCAL_MEM_FENCE);

    const int slab = SLAB < HEIGHT ? min(SLAB, HEIGHT - first) : HEIGHT;
    UNROLL_LINES
    for (int t = 0; t < ROWS + slab - 1; t++) {
      real line[LINE], shared[COLS];
      read_tile_line(corner + t * TILE_PITCH, line);
      prepare_line(shared, line, weights);
      UNROLL
      for (int r = 0; r < ROWS; r++) {
        if (t - r >= 0 && t - r < slab)
          fold_line(totals[r], line, shared, dz * HEIGHT + first + t - r, weights);
      }
    }
  }

  const Ending ending = {scale, offset, plane_of(item, second_data, second_layout, SECOND_TYPE), numbers};
  const long x = item.left;
  UNROLL
  for (int r = 0; r < ROWS; r++) {
    const int y = item.top + r;
    if (x >= out.length || y >= out.height) continue;
    end_block(totals[r], &ending, x, y);
    write_block(out, x, y, totals[r]);
  }
}
