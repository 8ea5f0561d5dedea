// For a group that walks along Z: the DEPTH output slices that a work-item has under way, in registers.

// Entry d has folded the window's slices up to d.
typedef struct {
  real totals[DEPTH][ROWS][COLS];
} UnderWay;

// Starts another output slice, and drops the oldest.
FUNCTION void move_on(UnderWay* way) {
  UNROLL
  for (int k = DEPTH * ROWS - 1; k >= 0; k--) {
    FOR_EACH_COLUMN (c)
      way->totals[k / ROWS][k % ROWS][c] =
          k >= ROWS ? way->totals[LARGER(k / ROWS - 1, 0)][k % ROWS][c] : EMPTY;
  }
}

#if ORDER != SEPARABLE
FUNCTION void fold_dense_slice(UnderWay* way, const __local real* tile, Weights weights, int item) {
  const __local real* corner = tile + item / GROUP_X * (ROWS * TILE_PITCH) + item % GROUP_X * COLS;
  UNROLL
  for (int t = 0; t < LINES; t++) {
    real line[LINE];
    read_tile_line(corner + t * TILE_PITCH, line);
    UNROLL
    for (int k = 0; k < DEPTH * ROWS; k++) {
      const int d = DEPTH - 1 - k / ROWS, r = k % ROWS;
      if (t - r >= 0 && t - r < HEIGHT) fold_line(way->totals[d][r], line, line, d * HEIGHT + t - r, weights);
    }
  }
}
#endif
