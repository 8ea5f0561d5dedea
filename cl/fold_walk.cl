// A work-item walks down its block with everything in registers. Each line is read once and folded into the
// HEIGHT output rows that are under way, of which the oldest is then complete.
//
// A short walk is unrolled, and the compiler drops the work on rows outside the block. A long one takes
// `item_rows` in place of ROWS, so that the host can shorten it for a small image.

#if ROWS <= 8
#define WALK ROWS
#define UNROLL_ROWS UNROLL
#else
#define WALK item_rows
#define UNROLL_ROWS UNROLL_BY(2)
#endif

KERNEL fold(GRID, APRONED_INPUT, PLANE(out), COEFFICIENTS, int item_rows) {
  const int top = ITEM_ROW * WALK;
  if (top >= out_height) return;
  FOR_EACH_BLOCK (x, out_length) {
    FIND_LINES(x, top, IN_SIZE);
    __global uchar* to = ADDRESS(out, x, top - (HEIGHT - 1), OUT_SIZE);
    const uint rows = out_height - top;

    lanes under_way[HEIGHT][COLS];  // Entry j has folded the window's rows up to j.
    UNROLL
    for (int j = 0; j < HEIGHT; j++) {
      FOR_EACH_COLUMN (c) under_way[j][c] = EMPTY;
    }

    UNROLL_ROWS
    for (int t = 0; t < WALK + HEIGHT - 1; t++, at += pitch, to += out_pitch) {
      if (ROWS > 8) PREFETCH(at + 4 * pitch + LEFT * IN_SIZE);
      lanes line[LINE], shared[COLS], result[COLS];
      read_line(at, IN_SIZE, line);
      prepare_line(shared, line, weights);
      UNROLL
      for (int j = HEIGHT - 1; j >= 0; j--) {
        FOR_EACH_COLUMN (c) under_way[j][c] = j > 0 ? under_way[LARGER(j - 1, 0)][c] : EMPTY;
        fold_line(under_way[j], line, shared, j, weights);
      }
      FOR_EACH_COLUMN (c) result[c] = FINISH(under_way[HEIGHT - 1][c]);
      if (t >= HEIGHT - 1 && t - (HEIGHT - 1) < rows) write_block(to, OUT_SIZE, out_length - x, result);
    }
  }
}
