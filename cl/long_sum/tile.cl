// The GPU's schedule. A group stages lines of one channel in local memory. A work-item has COLS neighbouring
// outputs of a line, and slides along its samples in registers, CHUNK taps at a time.
//
// CAPACITY      the values that local memory holds: the lines, and after them the weights of a slab.
// IS_LINE       whether the window is a row or column. That mostly waits for memory, and so gains by leaving
//               registers for more groups.
// IS_ONE_PANEL  whether it is such a line, and no longer than a panel.

// Longer chunks load less, and take more registers.
#define CHUNK (IS_LINE ? 8 : 16)

// A line needs its totals only once in each panel, so they wait in memory.
#if IS_LINE && !IS_ONE_PANEL
typedef volatile real Total;
#else
typedef real Total;
#endif

// Takes the next `count` taps into the running totals. It is a constant: CHUNK or QUAD.
FUNCTION void take_taps(real* runs, const __local real* samples, const __local real* weights, int count,
                        bool tests) {
  real line[COLS + CHUNK], factors[CHUNK];
  UNROLL
  for (int k = 0; k < COLS + CHUNK; k += QUAD) {
    if (k < COLS + count) get_quad(samples + k, line + k);
    if (k < count) get_quad(weights + k, factors + k);
  }
  UNROLL
  for (int i = 0; i < CHUNK; i++) {
    if (i >= count || (tests && factors[i] == 0)) continue;
    FOR_EACH_COLUMN (c) runs[c] = fma(factors[i], line[i + c], runs[c]);
  }
}

FUNCTION TileLayout layout_of(__local real* tile, LongSum sum) {
  const TileLayout layout = {tile, sum.is_column ? sum.tile_pitch : 1, sum.is_column ? 1 : sum.tile_pitch};
  return layout;
}

// Fills `lines` lines of the tile with `length` samples each, from sample (left, top) on.
FUNCTION void stage_lines(__local real* tile, LongSum sum, const Source* in, long left, long top, int lines,
                          int length, int item) {
  const int columns = sum.is_column ? lines : length;
  const int rows = sum.is_column ? length : lines;
  stage_patch(layout_of(tile, sum), in, patch_at(in, left, top, columns, rows, sum.is_column ? 1 : CHANNELS),
              1, item);
}

// The reverse, for the results. Through the tile, neighbouring work-items write neighbouring samples.
FUNCTION void write_lines(Plane out, __local real* tile, LongSum sum, long left, int top, int length,
                          int item) {
  const int step = sum.is_column ? 1 : CHANNELS;
  const int columns =
      (int)min((long)(sum.is_column ? sum.tile_lines : length), (out.length - left + step - 1) / step);
  const int rows = min(sum.is_column ? length : sum.tile_lines, out.height - top);
  const TileLayout layout = layout_of(tile, sum);
  const Runs runs = runs_in(columns, rows, item);
  const long to_step = runs.goes_down ? runs.down * out.pitch : runs.across * step * SIZE_OF(OUT_TYPE);
  const int from_step = runs.goes_down ? runs.down * layout.row_pitch : runs.across * layout.column_pitch;
  NO_UNROLL
  for (int column = runs.column, row = runs.row; column < columns && row < rows;) {
    __global uchar* to = address(out, left + column * step, top + row);
    const __local real* from = tile + row * layout.row_pitch + column * layout.column_pitch;
    UNROLL_BY(5)
    for (int k = runs.goes_down ? rows - row : columns - column; k > 0;
         k -= runs.goes_down ? runs.down : runs.across, to += to_step, from += from_step)
      write_sample(to, OUT_TYPE, *from);
    if (runs.goes_down) column += runs.across;
    if (!runs.goes_down) row += runs.down;
  }
}

KERNEL long_sum(Grid grid, Input in_data, Layout in_layout, int border, real outside, Output out_data,
                Layout out_layout, LongSum sum, const __global real* restrict weights, real scale,
                real offset) {
  const Item item = item_in(grid);
  const Source in = source_of(item, in_data, in_layout, border, outside);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  SHARED real tile[CAPACITY];
  const int length = GROUP / sum.tile_lines * COLS;
  const long left = sum.is_column
                        ? (long)item.group_x * sum.tile_lines
                        : (long)(item.group_x / CHANNELS) * length * CHANNELS + item.group_x % CHANNELS;
  const int top = item.group_y * (sum.is_column ? length : sum.tile_lines);
  __local real* own =
      tile + item.index % sum.tile_lines * sum.tile_pitch + item.index / sum.tile_lines * COLS;

  __local real* slab_weights = tile + (sum.tile_lines + sum.slab - 1) * sum.tile_pitch;

  Total totals[COLS], lost[COLS];
  FOR_EACH_COLUMN (c) totals[c] = 0, lost[c] = 0;
  NO_UNROLL
  for (int first_tap = 0; first_tap < (IS_ONE_PANEL ? 1 : sum.taps); first_tap += PANEL) {
    const int taps = min(PANEL, sum.taps - first_tap);
    const int padded_taps = ROUND_UP(taps, CHUNK);
    const int passed = IS_LINE && !IS_ONE_PANEL ? first_tap % sum.staged_taps : 0;  // Of the staged taps.
    const int untested = sum.skips_zeros ? 0 : taps / CHUNK * CHUNK;
    NO_UNROLL
    for (int dz = 0, first_line = 0; dz < (IS_LINE ? 1 : sum.slices);) {
      const Source slice = slice_beside(&in, sum.front + dz);
      const int slab = IS_LINE ? 1 : min(sum.slab, sum.lines - first_line);
      for (int k = item.index; k < slab * padded_taps; k += GROUP) {
        const int j = IS_LINE ? 0 : k / padded_taps, i = IS_LINE ? k : k % padded_taps;
        slab_weights[k] = weights[(dz * sum.lines + first_line + j) * sum.weight_pitch + first_tap + i];
      }
      if (passed == 0)
        stage_lines(tile, sum, &slice, left + sum.left + (sum.is_column ? 0 : first_tap * CHANNELS),
                    (long)top + sum.top + (sum.is_column ? first_tap : first_line), sum.tile_lines + slab - 1,
                    length + min(sum.staged_taps, sum.taps - first_tap) - 1, item.index);
      barrier(CLK_LOCAL_MEM_FENCE);
      NO_UNROLL
      for (int j = 0; j < slab; j++) {
        const __local real* samples = own + j * sum.tile_pitch + passed;
        const __local real* factors = slab_weights + j * padded_taps;
        real runs[COLS];
        FOR_EACH_COLUMN (c) runs[c] = 0;
        int i = 0;
        NO_UNROLL
        for (; i < untested; i += CHUNK) take_taps(runs, samples + i, factors + i, CHUNK, false);
        NO_UNROLL
        for (; i + QUAD < taps; i += CHUNK) take_taps(runs, samples + i, factors + i, CHUNK, true);
        if (i < taps) take_taps(runs, samples + i, factors + i, QUAD, true);
        if (!IS_ONE_PANEL && sum.compensated) {
          FOR_EACH_COLUMN (c) {
            real total = totals[c], error = lost[c];
            add_compensated(&total, &error, runs[c]);
            totals[c] = total, lost[c] = error;
          }
        } else {
          FOR_EACH_COLUMN (c) totals[c] += runs[c];
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      first_line += slab;
      if (IS_LINE || first_line == sum.lines) first_line = 0, dz++;
    }
  }

  real results[COLS];
  FOR_EACH_COLUMN (c) results[c] = fma(totals[c], scale, offset);
  UNROLL
  for (int c = 0; c < COLS; c += QUAD) put_quad(own + c, results + c);
  barrier(CLK_LOCAL_MEM_FENCE);
  write_lines(out, tile, sum, left, top, length, item.index);
}
