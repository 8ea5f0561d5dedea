// The CPU's schedule. A work-item takes a tile of outputs whose totals stay in cache, stages one panel's
// worth of input at a time, and keeps twelve running totals in registers.
//
// The tile has `tile_lines` lines. The host knows these sizes too:

#define ROW_VECTORS 96    // of a row, under a window of one row
#define DENSE_VECTORS 24  // of a row, under a window of several
#define COLUMN_ROWS 48    // of a column of vectors
#define MOST_TOTALS 1152  // vectors in all

#define COLUMN_PITCH (COLUMN_ROWS + PANEL - 1)
#define STAGED_VECTORS (MOST_TOTALS / COLUMN_ROWS * COLUMN_PITCH)

typedef struct {
  lanes* totals;
  lanes* lost;
  long left;
  int top;
  int samples, vectors, rows;  // Those that lie in the image.
} Tile;

// Adds a panel's runs to the totals from `at` on. The first panel's are the totals.
FUNCTION void add_runs(LongSum sum, Tile tile, int at, const lanes* runs, int first_tap) {
  UNROLL
  for (int v = 0; v < RUNS; v++) {
    if (first_tap > 0) {
      add_compensated(tile.totals + at + v, tile.lost + at + v, runs[v]);
    } else {
      tile.totals[at + v] = runs[v];
      if (sum.compensated) tile.lost[at + v] = ALL(0);
    }
  }
}

FUNCTION void write_row(Plane out, Tile tile, int row, const lanes* totals, int step, real scale,
                        real offset) {
  NO_UNROLL
  for (int v = 0; v < tile.vectors; v++) {
    const lanes result = fma(totals[v * step], ALL(scale), ALL(offset));
    write_block(out, tile.left + v * LANES, tile.top + row, &result);
  }
}

FUNCTION int staged_length(int vectors, int taps) {
  return vectors + ((taps - 1) * CHANNELS + LANES - 1) / LANES;
}

// Stages row y for so many taps, the first of which is `offset` samples from its output.
FUNCTION void stage_taps(lanes* line, int step, const Source* in, Tile tile, long offset, long y, int taps) {
  const Wanted wanted = {tile.left + offset, tile.left + offset + tile.samples + (taps - 1) * CHANNELS};
  stage_row(line, step, in, wanted.first, y, staged_length(tile.vectors, taps), wanted);
}

FUNCTION void sum_row(LongSum sum, Tile tile, int row, const Source* in, lanes* staged,
                      const __global real* restrict weights) {
  NO_UNROLL
  for (int first_tap = 0; first_tap < sum.taps; first_tap += PANEL) {
    const int taps = min(PANEL, sum.taps - first_tap);
    stage_taps(staged, 1, in, tile, sum.left + first_tap * CHANNELS, tile.top + row, taps);
    NO_UNROLL
    for (int x = 0; x < tile.vectors; x += RUNS) {
      lanes runs[RUNS];
      sum_along(runs, staged + x, CHANNELS, weights + first_tap, taps, sum.skips_zeros);
      add_runs(sum, tile, x, runs, first_tap);
    }
  }
}

// Each column of vectors is staged as a line, and its totals follow one another too.
FUNCTION void sum_columns(LongSum sum, Tile tile, const Source* in, lanes* staged,
                          const __global real* restrict weights) {
  NO_UNROLL
  for (int first_tap = 0; first_tap < sum.taps; first_tap += PANEL) {
    const int taps = min(PANEL, sum.taps - first_tap);
    NO_UNROLL
    for (int t = 0; t < tile.rows + taps - 1; t++) {
      const long y = (long)tile.top + sum.top + first_tap + t;
      for (int k = 0; k < tile.vectors * LANES * SIZE_OF(IN_TYPE); k += 64)
        PREFETCH(source_address(in, tile.left, y + 4) + k);
      stage_taps(staged + t, COLUMN_PITCH, in, tile, 0, y, 1);
    }
    NO_UNROLL
    for (int v = 0; v < tile.vectors; v++) {
      NO_UNROLL
      for (int y = 0; y < tile.rows; y += RUNS) {
        lanes runs[RUNS];
        sum_along(runs, staged + v * COLUMN_PITCH + y, LANES, weights + first_tap, taps, sum.skips_zeros);
        add_runs(sum, tile, v * COLUMN_ROWS + y, runs, first_tap);
      }
    }
  }
}

// Three vectors of a staged line under four rows of weights, which share the loads.
FUNCTION void sum_block(lanes runs[4][3], const lanes* line, const __global real* const weights[4], int taps,
                        bool tests) {
  UNROLL
  for (int k = 0; k < RUNS; k++) runs[k / 3][k % 3] = ALL(0);
  NO_UNROLL
  for (int i = 0; i < taps; i++) {
    const lanes values[3] = {shifted(line, i * CHANNELS), shifted(line + 1, i * CHANNELS),
                             shifted(line + 2, i * CHANNELS)};
    UNROLL
    for (int r = 0; r < 4; r++) {
      if (tests && is_zero(weights[r] + i)) continue;
      UNROLL
      for (int v = 0; v < 3; v++) runs[r][v] = fma(ALL(weights[r][i]), values[v], runs[r][v]);
    }
  }
}

// Takes line t of a panel into the rows that it serves. For row r it is the window's line t - r.
FUNCTION void take_line(LongSum sum, Tile tile, int t, const lanes* line, const __global real* weights,
                        int taps) {
  const int last = min(tile.rows - 1, t);
  NO_UNROLL
  for (int first = max(0, t - sum.lines + 1); first <= last; first += 4) {
    const __global real* rows[4];
    UNROLL
    for (int r = 0; r < 4; r++) rows[r] = weights + (t - min(first + r, last)) * sum.weight_pitch;
    NO_UNROLL
    for (int x = 0; x < tile.vectors; x += 3) {
      lanes runs[4][3];
      if (sum.skips_zeros) {
        sum_block(runs, line + x, rows, taps, true);
      } else {
        sum_block(runs, line + x, rows, taps, false);
      }
      UNROLL
      for (int k = 0; k < RUNS; k++) {
        const int at = (first + k / 3) * DENSE_VECTORS + x + k % 3;
        if (first + k / 3 <= last) add_run(sum, tile.totals + at, tile.lost + at, runs[k / 3][k % 3]);
      }
    }
  }
}

FUNCTION void sum_dense(LongSum sum, Tile tile, const Source* in, lanes* staged,
                        const __global real* weights) {
  for (int k = 0; k < tile.rows * DENSE_VECTORS; k++) tile.totals[k] = tile.lost[k] = ALL(0);
  NO_UNROLL
  for (int first_tap = 0; first_tap < sum.taps; first_tap += PANEL) {
    const int taps = min(PANEL, sum.taps - first_tap);
    NO_UNROLL
    for (int dz = 0; dz < sum.slices; dz++) {
      const Source slice = slice_beside(in, sum.front + dz);
      NO_UNROLL
      for (int t = 0; t < tile.rows + sum.lines - 1; t++) {
        stage_taps(staged, 1, &slice, tile, sum.left + first_tap * CHANNELS, (long)tile.top + sum.top + t,
                   taps);
        take_line(sum, tile, t, staged, weights + dz * sum.lines * sum.weight_pitch + first_tap, taps);
      }
    }
  }
}

KERNEL long_sum(Grid grid, Input in_data, Layout in_layout, int border, real outside, Output out_data,
                Layout out_layout, LongSum sum, const __global real* restrict weights, real scale,
                real offset) {
  const Item item = item_in(grid);
  const Source in = source_of(item, in_data, in_layout, border, outside);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  lanes staged[STAGED_VECTORS], totals[MOST_TOTALS], lost[MOST_TOTALS];
  const int vectors = sum.is_column ? sum.tile_lines : sum.lines == 1 ? ROW_VECTORS : DENSE_VECTORS;
  const int rows = sum.is_column ? COLUMN_ROWS : sum.tile_lines;
  Tile tile = {totals, lost, (long)item.group_x * vectors * LANES, item.group_y * rows, 0, 0, 0};
  tile.samples = (int)min((long)vectors * LANES, out.length - tile.left);
  tile.vectors = (tile.samples + LANES - 1) / LANES;
  tile.rows = min(rows, out.height - tile.top);

  // Registers are filled beyond the tile's end. What they find there is never written, but must not be a
  // subnormal number, which is slow.
  if (tile.vectors < vectors || tile.rows < rows) {
    for (int k = 0; k < (sum.is_column ? tile.vectors * COLUMN_PITCH : staged_length(vectors, PANEL)); k++)
      staged[k] = ALL(0);
  }

  if (sum.is_column) sum_columns(sum, tile, &in, staged, weights);
  if (sum.lines > 1) sum_dense(sum, tile, &in, staged, weights);
  NO_UNROLL
  for (int row = 0; row < tile.rows; row++) {
    if (!sum.is_column && sum.lines == 1) sum_row(sum, tile, row, &in, staged, weights);
    const int first = sum.is_column ? row : sum.lines > 1 ? row * DENSE_VECTORS : 0;
    write_row(out, tile, row, totals + first, sum.is_column ? COLUMN_ROWS : 1, scale, offset);
  }
}
