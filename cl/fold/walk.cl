// A work-item walks down its block with everything in registers. Each line is read once and folded into the
// HEIGHT output rows that are under way, of which the oldest is then complete.
//
// A short walk is unrolled, and the compiler drops the work on rows outside the block. A long one takes
// `item_rows` in place of ROWS, so that the host can shorten it for a small image.

#if ROWS <= 8
#define UNROLL_ROWS UNROLL
#else
#define UNROLL_ROWS UNROLL_BY(2)
#endif

KERNEL fold(Grid grid, Input in_data, Layout in_layout, Input apron, ApronLayout apron_layout,
            Output out_data, Layout out_layout, const __global real* restrict weight_buffer,
            PassedWeights passed, real scale, real offset, int item_rows) {
  const Item item = item_in(grid);
  const Plane in = plane_of(item, in_data, in_layout, IN_TYPE);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  const Weights weights = WEIGHTS_IN(weight_buffer, passed);
  const int walk = ROWS <= 8 ? ROWS : item_rows;
  const int top = item.row * walk;
  if (top >= out.height) return;
  FOR_EACH_BLOCK (x, item, out.length) {
    const Lines input = lines_at(in, apron_of(apron, apron_layout, item, item.z), apron_layout, x, top);
    const __global uchar* at = input.first;
    __global uchar* to = address(out, x, top - (HEIGHT - 1));
    const uint rows = out.height - top;

    lanes under_way[HEIGHT][COLS];  // Entry j has folded the window's rows up to j.
    UNROLL
    for (int j = 0; j < HEIGHT; j++) {
      FOR_EACH_COLUMN (c) under_way[j][c] = EMPTY;
    }

    UNROLL_ROWS
    for (int t = 0; t < walk + HEIGHT - 1; t++, at += input.pitch, to += out.pitch) {
      if (ROWS > 8) PREFETCH(at + 4 * input.pitch + LEFT * SIZE_OF(IN_TYPE));
      lanes line[LINE], shared[COLS], result[COLS];
      read_line(at, line);
      prepare_line(shared, line, weights);
      UNROLL
      for (int j = HEIGHT - 1; j >= 0; j--) {
        FOR_EACH_COLUMN (c) under_way[j][c] = j > 0 ? under_way[LARGER(j - 1, 0)][c] : EMPTY;
        fold_line(under_way[j], line, shared, j, weights);
      }
      FOR_EACH_COLUMN (c) result[c] = finish(under_way[HEIGHT - 1][c], scale, offset);
      if (t >= HEIGHT - 1 && t - (HEIGHT - 1) < rows) write_block_at(to, OUT_TYPE, out.length - x, result);
    }
  }
}
