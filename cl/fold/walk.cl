// A work-item walks down its block with everything in registers. Each line is read once and folded into the
// HEIGHT output rows that are under way, of which the oldest is then complete.
//
// A short walk is unrolled, and the compiler drops the work on rows outside the block. A long one takes
// `item_rows` in place of ROWS, so that the host can shorten it for a small image.
//
// With SKIPS_MISSING it makes two sums: of the samples that are there, and of their weights. `marker` is the
// value of a missing sample beside NaN, and `whole` the sum of all weights.
//
// With PREMULTIPLIES it weights colour by alpha, and a block is whole pixels. `marker` and `whole` are then
// the numbers a and b of alpha/actions.cl.

#define SUMS (SKIPS_MISSING ? 2 : 1)

FUNCTION lanes summand(int sum, lanes sample, real marker) {
  if (!SKIPS_MISSING) return sample;
  return sample == sample && sample != ALL(marker) ? (sum == 0 ? sample : ALL(1)) : ALL(0);
}

#if PREMULTIPLIES
FUNCTION void change_colours(int action, lanes* samples, int count, real a, real b) {
  UNROLL
  for (int k = 0; k < count; k++) {
    const lanes alpha = samples[k | (CHANNELS - 1)];
    if (k % CHANNELS < CHANNELS - 1) samples[k] = colour_after(action, samples[k], alpha, 0, 0, a, b, 0);
  }
}
#else
#define change_colours(action, samples, count, a, b)
#endif

#if ROWS <= 8
#define UNROLL_ROWS UNROLL
#else
#define UNROLL_ROWS UNROLL_BY(2)
#endif

KERNEL fold(Grid grid, Input in_data, Layout in_layout, Input apron, ApronLayout apron_layout,
            Output out_data, Layout out_layout, const __global real* restrict weight_buffer,
            PassedWeights passed, real scale, real offset, Input second_data, Layout second_layout,
            Numbers numbers, int item_rows, real marker, real whole) {
  const Item item = item_in(grid);
  const Plane in = plane_of(item, in_data, in_layout, IN_TYPE);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  const Weights weights = WEIGHTS_IN(weight_buffer, passed);
  const Plane second = plane_of(item, second_data, second_layout, SECOND_TYPE);
  const int walk = ROWS <= 8 ? ROWS : item_rows;
  const int top = item.row * walk;
  if (top >= out.height) return;
  FOR_EACH_BLOCK (x, item, out.length) {
    const Lines input = lines_at(in, apron_of(apron, apron_layout, item, item.z), apron_layout, x, top);
    const __global uchar* at = input.first;
    __global uchar* to = address(out, x, top - (HEIGHT - 1));
    const uint rows = out.height - top;

    lanes under_way[SUMS][HEIGHT][COLS];  // Entry j has folded the window's rows up to j.
    UNROLL
    for (int k = 0; k < SUMS * HEIGHT; k++) {
      FOR_EACH_COLUMN (c) under_way[k / HEIGHT][k % HEIGHT][c] = EMPTY;
    }

    UNROLL_ROWS
    for (int t = 0; t < walk + HEIGHT - 1; t++, at += input.pitch, to += out.pitch) {
      if (ROWS > 8) PREFETCH(at + 4 * input.pitch + LEFT * SIZE_OF(IN_TYPE));
      lanes samples[LINE], results[SUMS][COLS];
      read_line(at, samples);
      change_colours(PREMULTIPLY, samples, LINE, marker, whole);
      UNROLL
      for (int sum = 0; sum < SUMS; sum++) {
        lanes line[LINE], shared[COLS];
        UNROLL
        for (int k = 0; k < LINE; k++) line[k] = summand(sum, samples[k], marker);
        prepare_line(shared, line, weights);
        UNROLL
        for (int j = HEIGHT - 1; j >= 0; j--) {
          FOR_EACH_COLUMN (c) under_way[sum][j][c] = j > 0 ? under_way[sum][LARGER(j - 1, 0)][c] : EMPTY;
          fold_line(under_way[sum][j], line, shared, j, weights);
        }
        FOR_EACH_COLUMN (c) results[sum][c] = finish(under_way[sum][HEIGHT - 1][c], scale, offset);
      }
      if (t < HEIGHT - 1 || t - (HEIGHT - 1) >= rows) continue;
#if SKIPS_MISSING
      FOR_EACH_COLUMN (c)
        results[0][c] =
            results[1][c] > ALL(0) ? results[0][c] * quotient(ALL(whole), results[1][c]) : ALL(NAN);
#endif
      change_colours(UNPREMULTIPLY, results[0], COLS, marker, whole);
      apply_expression(results[0], second, numbers, x, top + t - (HEIGHT - 1));
      write_block_at(to, OUT_TYPE, out.length - x, results[0]);
    }
  }
}
