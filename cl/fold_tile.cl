// A group stages its input in local memory, and each work-item folds a block from there.
// A tall window is taken in slabs of SLAB rows, so that the tile fits.

KERNEL fold(GRID, BORDERED_INPUT, PLANE(out), COEFFICIENTS) {
  SHARED real tile[TILE_ROWS * TILE_PITCH];
  const Source in = SOURCE;
  const __local real* corner =
      tile + ITEM_INDEX / GROUP_X * (ROWS * TILE_PITCH) + ITEM_INDEX % GROUP_X * COLS;

  real totals[ROWS][COLS];
  UNROLL
  for (int r = 0; r < ROWS; r++) {
    FOR_EACH_COLUMN (c) totals[r][c] = EMPTY;
  }

  NO_UNROLL
  for (int first = 0; first < HEIGHT; first += SLAB) {
    if (SLAB < HEIGHT) barrier(CLK_LOCAL_MEM_FENCE);
    stage_tile(tile, &in, GROUP_LEFT - LEFT, GROUP_TOP - ANCHOR_Y + first, ITEM_INDEX);
    barrier(CLK_LOCAL_MEM_FENCE);

    const int slab = SLAB < HEIGHT ? min(SLAB, HEIGHT - first) : HEIGHT;
    UNROLL_IF_SMALL
    for (int t = 0; t < ROWS + slab - 1; t++) {
      real line[LINE], shared[COLS];
      read_tile_line(corner + t * TILE_PITCH, line);
      prepare_line(shared, line, weights);
      UNROLL
      for (int r = 0; r < ROWS; r++) {
        if (t - r >= 0 && t - r < slab) fold_line(totals[r], line, shared, first + t - r, weights);
      }
    }
  }

  const long x = ITEM_LEFT;
  UNROLL
  for (int r = 0; r < ROWS; r++) {
    const int y = ITEM_TOP + r;
    FOR_EACH_COLUMN (c) totals[r][c] = FINISH(totals[r][c]);
    if (x < out_length && y < out_height) WRITE_BLOCK(out, x, y, OUT_SIZE, totals[r]);
  }
}
