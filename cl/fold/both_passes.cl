// A GPU's schedule for a separable window of any size up to WIDTH x HEIGHT, in one trip through memory.
//
// A group moves down a strip of GROUP samples, ROWS rows at a time. It stages them in local memory and folds
// them across, a span of one row for each work-item. Then each work-item folds a column down, whose earlier
// rows it has kept in registers.
//
// The loops over taps are unrolled to their full length, so that every register is named, and skip the taps
// that the window lacks. The host has put each weight at the place of its tap.
//
// IS_ALIGNED  whether the input is. The output need not be.
// TOTAL_TYPE  that of the totals down (common/totals.cl). Integers are added without their weights.

typedef struct {
  int left;                  // The samples before the strip that are staged: whole quads.
  int first_tap, end_tap;    // Across. The first is less than a quad, and makes up for that rounding.
  int above, window_height;  // Down, the window has the last of the HEIGHT taps.
  int rows;                  // A group's outputs.
} Passes;
HAS_SIZE(Passes, 24);

#define SPAN ROWS
#define BATCH 8  // Taps that share one test of whether the window has them.
#define MOST_HALO ROUND_UP((WIDTH - 1) * CHANNELS, QUAD)
// Odd numbers of quads, so that work-items in neighbouring rows meet no bank conflicts.
#define STAGED_PITCH ((GROUP + MOST_HALO) | QUAD)
#define FOLDED_PITCH (GROUP + QUAD)
// The work-items that stage a row, and the most quads that each has.
#define STAGERS (GROUP / ROWS)
#define MOST_QUADS (((GROUP + MOST_HALO) / QUAD + STAGERS - 1) / STAGERS)

// A work-item's share of a staged row: so many quads, STAGERS apart. Those from `first` up to `end` can each
// be read in one access.
typedef struct {
  long left;
  int count, first, end;
} Share;

FUNCTION Share share_of(const Source* in, long left, int length, int stager) {
  const int step = STAGERS * QUAD;
  Share share = {left + stager * QUAD, (length - stager * QUAD + step - 1) / step, 0, 0};
  share.first = (int)(max(-share.left, 0L) + step - 1) / step;
  share.end = (int)clamp(in->length - share.left - QUAD + step, 0L, (long)share.count * step) / step;
  return share;
}

FUNCTION void stage_share(__local real* to, const Source* in, Share share, long y) {
  const long row = remap(y, in->height, in->border);
  if (row < 0) share.end = 0;
  const __global uchar* from = source_address(in, share.left, row);
  real quads[MOST_QUADS][QUAD];
  FOR_EACH (k, MOST_QUADS) {
    if (k < share.first || k >= share.end) continue;
    FOR_EACH (i, QUAD) {
      const __global uchar* at = from + (k * STAGERS * QUAD + i) * SIZE_OF(IN_TYPE);
      if (!IS_ALIGNED) quads[k][i] = read_sample(at, IN_TYPE);
      if (IS_ALIGNED && i % PACK(IN_TYPE) == 0) read_pack(at, IN_TYPE, quads[k] + i);
    }
  }
  FOR_EACH (k, MOST_QUADS) {
    if (k >= share.first && k < share.end) put_quad(to + k * STAGERS * QUAD, quads[k]);
    if (k < share.end) PREFETCH(from + ROWS * in->pitch + k * STAGERS * QUAD * SIZE_OF(IN_TYPE));
  }
  if (share.first == 0 && share.end == share.count) return;
  NO_UNROLL
  for (int k = 0; k < share.count; k++) {
    if (k >= share.first && k < share.end) continue;
    FOR_EACH (i, QUAD) quads[0][i] = sample_at(in, share.left + k * STAGERS * QUAD + i, row);
    put_quad(to + k * STAGERS * QUAD, quads[0]);
  }
}

// Reads what tap i needs of a line beyond the taps before it.
FUNCTION void read_for_tap(real* line, const __local real* from, int i) {
  const int fresh = SPAN + ROUND_UP(i * CHANNELS, QUAD) - QUAD;
  if (i > 0 && fresh >= SPAN + (i - 1) * CHANNELS) get_quad(from + fresh, line + fresh);
}

// Folds in weight k times `values`.
FUNCTION void take_tap(real* totals, const real* values, int k, Weights weights) {
  if (!takes_part(weights, k)) return;
  const bool adds_integers = IS_CARRIED(TOTAL_TYPE) && k >= WIDTH;
  FOR_EACH (c, SPAN)
    totals[c] = adds_integers ? add_totals(totals[c], values[c]) : take(weights, totals[c], k, values[c]);
}

FUNCTION void fold_span(__local real* to, const __local real* from, Passes passes, Weights weights) {
  real line[SPAN + MOST_HALO], totals[SPAN];
  FOR_EACH (c, SPAN) totals[c] = EMPTY;
  FOR_EACH (k, SPAN / QUAD) get_quad(from + k * QUAD, line + k * QUAD);
  FOR_EACH (batch, WIDTH / BATCH) {
    const int first = batch * BATCH;
    FOR_EACH (i, BATCH) read_for_tap(line, from, first + i);
    if (batch > 0 && first + BATCH < passes.end_tap) {
      FOR_EACH (i, BATCH) take_tap(totals, line + (first + i) * CHANNELS, first + i, weights);
      continue;
    }
    FOR_EACH (i, BATCH) {
      if (first + i < passes.end_tap && (batch > 0 || i >= passes.first_tap))
        take_tap(totals, line + (first + i) * CHANNELS, first + i, weights);
    }
    if (batch > 0) break;
  }
  FOR_EACH (k, SPAN / QUAD) put_quad(to + k * QUAD, totals + k * QUAD);
}

// `column` has HEIGHT - 1 earlier rows, and then ROWS new ones.
FUNCTION void fold_column(real* totals, const real* column, Passes passes, Weights weights) {
  const int first_tap = HEIGHT - passes.window_height;
  FOR_EACH (r, ROWS) totals[r] = EMPTY;
  FOR_EACH (batch, HEIGHT / BATCH) {
    const int first = batch * BATCH;
    if (first >= first_tap) {
      FOR_EACH (j, BATCH) take_tap(totals, column + first + j, WIDTH + first + j, weights);
    } else if (first + BATCH > first_tap) {
      FOR_EACH (j, BATCH) {
        if (j > 0 && first + j >= first_tap) take_tap(totals, column + first + j, WIDTH + first + j, weights);
      }
    }
  }
}

KERNEL fold(Grid grid, Input in_data, Layout in_layout, int border, real outside, Output out_data,
            Layout out_layout, const __global real* restrict weight_buffer, PassedWeights passed, real scale,
            real offset, Passes passes) {
  const Item item = item_in(grid);
  const Source in = source_of(item, in_data, in_layout, border, outside);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  const Weights weights = WEIGHTS_IN(weight_buffer, passed);
  SHARED real staged[ROWS * STAGED_PITCH];
  SHARED real folded[ROWS * FOLDED_PITCH];
  const long left = (long)item.group_x * GROUP, x = left + item.index;
  const int top = item.group_y * passes.rows, rows = min(passes.rows, out.height - top);
  const int staged_row = item.index / STAGERS, stager = item.index % STAGERS;
  const int span_row = item.index % ROWS, span_left = item.index / ROWS * SPAN;
  const Share share = share_of(&in, left - passes.left, GROUP + (passes.end_tap - 1) * CHANNELS, stager);

  real column[HEIGHT - 1 + ROWS];
  FOR_EACH (k, HEIGHT - 1) column[k] = 0;
  // `y` counts from `top`, and is the first output row whose window ends in the new rows.
  NO_UNROLL
  for (int y = 1 - passes.window_height; y < rows; y += ROWS) {
    stage_share(staged + staged_row * STAGED_PITCH + stager * QUAD, &in, share,
                (long)top + y + staged_row + passes.window_height - 1 - passes.above);
    barrier(CLK_LOCAL_MEM_FENCE);
    fold_span(folded + span_row * FOLDED_PITCH + span_left, staged + span_row * STAGED_PITCH + span_left,
              passes, weights);
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH (r, ROWS) column[HEIGHT - 1 + r] = total_of(folded[r * FOLDED_PITCH + item.index]);

    if (y + ROWS > 0 && x < out.length) {
      real totals[ROWS];
      fold_column(totals, column, passes, weights);
      __global uchar* to = address(out, x, (long)top + y);
      FOR_EACH (r, ROWS) totals[r] = finish(value_of_total(totals[r]), scale, offset);
      if (y >= 0 && y + ROWS <= rows) {
        FOR_EACH (r, ROWS) write_sample(to, OUT_TYPE, totals[r]), to += out.pitch;
      } else {
        FOR_EACH (r, ROWS) {
          if ((uint)(y + r) < (uint)rows) write_sample(to + r * out.pitch, OUT_TYPE, totals[r]);
        }
      }
    }
    FOR_EACH (k, HEIGHT - 1) column[k] = column[k + ROWS];
  }
}
