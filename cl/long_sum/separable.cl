// For CPUs: a sum in the order SEPARABLE (fold/fold.cl) whose size is known only at run time, in one trip
// over the image.
//
// A work-item moves down its strip. It sums each row across into a ring, and from there sums ROWS_DOWN rows
// down at a time, which share their loads. The window has at least ROWS_DOWN - 1 rows, and all of their
// weights count.
//
// CAPACITY  the vectors that the ring and a staged row have room for.

#define ROWS_DOWN 4
#define VECTORS_DOWN (RUNS / ROWS_DOWN)

typedef struct {
  int width, height;  // A work-item's outputs, in samples and rows. The width is a multiple of RUNS vectors.
  int pitch;          // Of the ring, in vectors.
  int window_width, window_height;
  int anchor_x, anchor_y;
} SeparableStrip;
HAS_SIZE(SeparableStrip, 28);

// A place in the ring, which moves down.
typedef struct {
  const lanes *at, *end;
  long pitch, size;  // In vectors.
} Cursor;

// Takes a line into the rows from `first` to `last`, and moves on. Row r has the weight r before `weight`.
FUNCTION void take_line(lanes totals[ROWS_DOWN][VECTORS_DOWN], Cursor* line, const __global real* weight,
                        int first, int last) {
  lanes values[VECTORS_DOWN];
  FOR_EACH (v, VECTORS_DOWN) values[v] = line->at[v];
  FOR_EACH (r, ROWS_DOWN) {
    if (r < first || r > last) continue;
    FOR_EACH (v, VECTORS_DOWN) totals[r][v] = fma(ALL(weight[-r]), values[v], totals[r][v]);
  }
  line->at += line->pitch;
  if (line->at >= line->end) line->at -= line->size;
}

// The first lines and the last serve only some of the rows.
FUNCTION void sum_down(lanes totals[ROWS_DOWN][VECTORS_DOWN], Cursor line, const __global real* weights,
                       int taps) {
  FOR_EACH (k, RUNS) totals[k / VECTORS_DOWN][k % VECTORS_DOWN] = ALL(0);
  FOR_EACH (t, ROWS_DOWN - 1) take_line(totals, &line, weights + t, 0, t);
  NO_UNROLL
  for (long t = ROWS_DOWN - 1; t < taps; t++) take_line(totals, &line, weights + t, 0, ROWS_DOWN);
  FOR_EACH (t, ROWS_DOWN - 1) take_line(totals, &line, weights + taps + t, t + 1, ROWS_DOWN);
}

// `weights` are the row's, and then the column's.
KERNEL sum_separable(Grid grid, Input in_data, Layout in_layout, int border, real outside, Output out_data,
                     Layout out_layout, SeparableStrip strip, const __global real* weights, real scale,
                     real offset) {
  const Item item = item_in(grid);
  const Source in = source_of(item, in_data, in_layout, border, outside);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  lanes ring[CAPACITY];
  const int ring_rows = strip.window_height + ROWS_DOWN - 1;
  lanes* staged = ring + ring_rows * strip.pitch;
  const long left = (long)item.group_x * strip.width;
  const int samples = (int)min((long)strip.width, out.length - left);
  const int vectors = ROUND_UP(samples, RUNS * LANES) / LANES;
  const int halo = (strip.window_width - 1) * CHANNELS;
  const int staged_vectors = vectors + (halo + LANES - 1) / LANES;
  const Wanted wanted = {left - strip.anchor_x * CHANNELS, left - strip.anchor_x * CHANNELS + samples + halo};
  const int top = item.group_y * strip.height, rows = min(strip.height, out.height - top);

  int filled = 0;
  for (int y = 0; y < rows; y += ROWS_DOWN) {
    NO_UNROLL
    for (; filled < y + ring_rows; filled++) {
      const long row = (long)top + filled - strip.anchor_y;
      stage_row(staged, 1, &in, wanted.first, row, staged_vectors, wanted);
      lanes* sums = ring + filled % ring_rows * strip.pitch;
      NO_UNROLL
      for (long x = 0; x < vectors; x += RUNS) {
        for (int k = 0; k < RUNS * LANES; k += 64 / SIZE_OF(IN_TYPE))
          PREFETCH(source_address(&in, wanted.first + halo + x * LANES + k, row + 1));
        for (int k = 0; k < RUNS * LANES; k += 64 / SIZE_OF(OUT_TYPE))
          PREFETCH(address(out, left + x * LANES + k, (long)top + filled - (strip.window_height - 1)));
        lanes runs[RUNS];
        sum_along(runs, staged + x, CHANNELS, weights, strip.window_width, false);
        FOR_EACH (v, RUNS) sums[x + v] = runs[v];
      }
    }
    // The results take the place of the oldest rows.
    lanes* results[ROWS_DOWN];
    FOR_EACH (r, ROWS_DOWN) results[r] = ring + (y + r) % ring_rows * strip.pitch;
    NO_UNROLL
    for (long x = 0; x * LANES < samples; x += VECTORS_DOWN) {
      const Cursor oldest = {results[0] + x, staged, strip.pitch, ring_rows * strip.pitch};
      lanes totals[ROWS_DOWN][VECTORS_DOWN];
      sum_down(totals, oldest, weights + strip.window_width, strip.window_height);
      FOR_EACH (r, ROWS_DOWN) {
        FOR_EACH (v, VECTORS_DOWN) results[r][x + v] = totals[r][v];
      }
    }
    NO_UNROLL
    for (int r = 0; r < min(ROWS_DOWN, rows - y); r++) {
      __global uchar* to = address(out, left, top + y + r);
      const lanes* total = results[r];
      long x = 0;
      UNROLL_BY(4)
      for (; x < samples / LANES; x++)
        write_lanes(to + x * (LANES * SIZE_OF(OUT_TYPE)), OUT_TYPE, fma(total[x], ALL(scale), ALL(offset)));
      const lanes last = fma(total[x], ALL(scale), ALL(offset));
      if (x * LANES < samples) write_block(out, left + x * LANES, top + y + r, &last);
    }
  }
}
