// The CPU's schedule. A work-item takes a strip SWEEP vectors wide and `item_rows` high. It keeps the last
// LINES input rows in a ring that stays in cache: converted, bordered and, if separable, already folded
// across. From the ring it folds ROWS x VECTORS vectors at a time. A dense window with a depth has a ring
// for each of its slices.

#define STRIP (SWEEP * LANES)
#define STAGED ((LEFT + STRIP + RIGHT) / LANES)

#if ORDER == SEPARABLE
// No power of two, which would put all lines in the same sets of a cache.
#define RING_PITCH (SWEEP + 4)
#define RING_TAPS 1
#define RING_TAP(i) 0
#define RING_WEIGHT(j, i) (WIDTH + (j))
#else
#define RING_PITCH STAGED
#define RING_TAPS WIDTH
#define RING_TAP(i) TAP(i)
#define RING_WEIGHT(j, i) ((j)*WIDTH + (i))
#endif

#if WIDTH * HEIGHT * DEPTH <= 27
#define UNROLL_SLICES UNROLL
#else
#define UNROLL_SLICES NO_UNROLL
#endif

#define FOR_EACH_ROW(r, first, last) \
  UNROLL                             \
  for (int r = 0; r < ROWS; r++)     \
    if (r >= (first) && r <= (last))

// `count` is a constant, of at most 8.
FUNCTION void fold_vectors(lanes* folded, const lanes* line, int count, Weights weights) {
  lanes totals[8];
  UNROLL
  for (int v = 0; v < 8; v++) totals[v] = EMPTY;
  UNROLL_IF_SMALL
  for (int i = 0; i < WIDTH; i++) {
    if (!takes_part(weights, i)) continue;
    UNROLL
    for (int v = 0; v < 8; v++) {
      if (v < count) totals[v] = take(weights, totals[v], i, shifted(line + v, TAP(i)));
    }
  }
  UNROLL
  for (int v = 0; v < 8; v++) {
    if (v < count) folded[v] = totals[v];
  }
}

// `vectors` is a multiple of 4.
FUNCTION void fold_across(lanes* folded, const lanes* line, int vectors, Weights weights) {
  long x = 0;
  NO_UNROLL
  for (; x + 8 <= vectors; x += 8) fold_vectors(folded + x, line + x, 8, weights);
  if (x < vectors) fold_vectors(folded + x, line + x, 4, weights);
}

// Folds line t of the ring into the output rows from `first` to `last`, for which it is window row t - r.
// The window's rows count on from `slice_row`.
FUNCTION void fold_down(lanes totals[ROWS][VECTORS], const lanes* line, int t, int first, int last,
                        int slice_row, Weights weights) {
  lanes running[ROWS][VECTORS];
  FOR_EACH_ROW (r, first, last) {
    FOR_EACH (v, VECTORS) running[r][v] = ORDER == BY_ROWS ? EMPTY : totals[r][v];
  }
  UNROLL_IF_SMALL
  for (int i = 0; i < RING_TAPS; i++) {
    lanes values[VECTORS];
    FOR_EACH (v, VECTORS) values[v] = shifted(line + v, RING_TAP(i));
    FOR_EACH_ROW (r, first, last) {
      if (!takes_part(weights, RING_WEIGHT(slice_row + t - r, i))) continue;
      FOR_EACH (v, VECTORS)
        running[r][v] = take(weights, running[r][v], RING_WEIGHT(slice_row + t - r, i), values[v]);
    }
  }
  FOR_EACH_ROW (r, first, last) {
    FOR_EACH (v, VECTORS) totals[r][v] = ORDER == BY_ROWS ? totals[r][v] + running[r][v] : running[r][v];
  }
}

// Folds all lines of ring dz, from vector x on. The first and the last serve only some of the rows.
FUNCTION void fold_ring(lanes totals[ROWS][VECTORS], const lanes* const* lines, long x, int dz,
                        Weights weights) {
  const long at = dz * (LINES * RING_PITCH) + x, slice_row = dz * HEIGHT;
  UNROLL
  for (int t = 0; t < ROWS - 1; t++)
    fold_down(totals, lines[t] + at, t, t - HEIGHT + 1, t, slice_row, weights);
  UNROLL_IF_SMALL
  for (int t = ROWS - 1; t < HEIGHT; t++) fold_down(totals, lines[t] + at, t, 0, ROWS, slice_row, weights);
  UNROLL
  for (int t = LARGER(HEIGHT, ROWS - 1); t < LINES; t++)
    fold_down(totals, lines[t] + at, t, t - HEIGHT + 1, ROWS, slice_row, weights);
}

KERNEL fold(Grid grid, Input in_data, Layout in_layout, int border, real outside, Output out_data,
            Layout out_layout, const __global real* restrict weight_buffer, PassedWeights passed, real scale,
            real offset, Input second_data, Layout second_layout, Numbers numbers, int item_rows) {
  const Item item = item_in(grid);
  const Source in = source_of(item, in_data, in_layout, border, outside);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  const Weights weights = WEIGHTS_IN(weight_buffer, passed);
  const Ending ending = {scale, offset, plane_of(item, second_data, second_layout, SECOND_TYPE), numbers};
  const bool ends_unchanged = !HAS_EXPRESSION && IS_INTEGER(OUT_TYPE) && scale == 1 && offset == 0;
  lanes rings[DEPTH][LINES][RING_PITCH], staged[STAGED];
  const long left = item.group_left;
  const int top = item.row * item_rows;
  const int rows = min(item_rows, out.height - top);
  const int samples = (int)min((long)STRIP, out.length - left);
  const int vectors = ROUND_UP(samples, 4 * LANES) / LANES;
  const Wanted wanted = {left - LEFT + TAP(0), left - LEFT + TAP(WIDTH - 1) + samples};

  int filled = 0;
  for (int y = 0; y < rows; y += ROWS) {
    NO_UNROLL
    for (; filled < y + LINES; filled++) {
      NO_UNROLL
      for (int dz = 0; dz < DEPTH; dz++) {
        const Source slice = DEPTH > 1 ? slice_beside(&in, dz - ANCHOR_Z) : in;
        lanes* slot = rings[dz][filled % LINES];
        stage_row(ORDER == SEPARABLE ? staged : slot, 1, &slice, left - LEFT, top + filled - ANCHOR_Y,
                  vectors + STAGED - SWEEP, wanted);
        if (ORDER == SEPARABLE) fold_across(slot, staged, vectors, weights);
      }
    }
    const lanes* lines[LINES];
    UNROLL
    for (int t = 0; t < LINES; t++) lines[t] = rings[0][(y + t) % LINES];

    NO_UNROLL
    for (long x = 0; x < vectors; x += VECTORS) {
      const long at = left + x * LANES;
      lanes totals[ROWS][VECTORS];
      FOR_EACH_ROW (r, 0, ROWS) {
        FOR_EACH (v, VECTORS) {
          totals[r][v] = EMPTY;
          if (v * LANES * SIZE_OF(IN_TYPE) % 64 == 0)
            PREFETCH(source_address(&in, at + v * LANES + RIGHT, top + filled + r - ANCHOR_Y));
        }
      }

      UNROLL_SLICES
      for (int dz = 0; dz < DEPTH; dz++) fold_ring(totals, lines, x, dz, weights);

      if (y + ROWS <= rows && at + VECTORS * LANES <= out.length) {
        if (!ends_unchanged) {
          FOR_EACH_ROW (r, 0, ROWS) {
            FOR_EACH (v, VECTORS) end_block(&totals[r][v], &ending, at + v * LANES, top + y + r);
          }
        }
        FOR_EACH_ROW (r, 0, ROWS) {
          FOR_EACH (v, VECTORS) {
            __global uchar* to = address(out, at + v * LANES, top + y + r);
            if (is_streamed(out, out_layout.depth)) {
              stream_lanes(to, totals[r][v]);
            } else {
              write_lanes(to, OUT_TYPE, totals[r][v]);
            }
          }
        }
        continue;
      }
      lanes results[ROWS * VECTORS];
      FOR_EACH_ROW (r, 0, ROWS) {
        FOR_EACH (v, VECTORS) results[r * VECTORS + v] = totals[r][v];
      }
      NO_UNROLL
      for (int k = 0; k < min(ROWS, rows - y) * VECTORS; k++) {
        const long to = at + k % VECTORS * LANES;
        if (to >= out.length) continue;
        end_block(results + k, &ending, to, top + y + k / VECTORS);
        write_block(out, to, top + y + k / VECTORS, results + k);
      }
    }
  }
  end_stream();
}
