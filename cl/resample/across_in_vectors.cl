// Resamples along X on a CPU, with the bytes of across.cl. Neighbouring results have different weights, but
// the rows share theirs. So a work-item takes LANES rows, and turns pieces of them until each vector holds
// one sample of every row.
//
// STAGED      how many samples of each row wait in that form. It is a multiple of RUN.
// DOWN_FIRST  whether the rows are themselves resampled along Y as they are read, with the bytes of down.cl.

// Where a work-item's rows come from.
typedef struct {
  Plane in;
  real outside;
  int top, last_row;
  Line down;
  const __global LineTaps* taps;
  const __global real* weights;
} Rows;

// The taps from `begin` up to `end` are staged.
typedef struct {
  int begin, end;
} Staged;

// Stages some pixels of the plane. It fills `cells` up to a multiple of RUN.
RARE void stage_pixels(const Rows* given, int first, int count, lanes* cells) {
  const Rows rows = *given;
  const Plane in = {rows.in.data, rows.in.pitch, rows.in.length, rows.in.height, IN_TYPE};
  const int samples = count * CHANNELS;
  NO_UNROLL
  for (int r = 0; r < LANES; r++) {
    const int y = rows.top + r;
    NO_UNROLL
    for (int done = 0; done < samples; done += RUN) {
      const long x = (long)first * CHANNELS + done;
      lanes values[BLOCKS];
      if (y > rows.last_row) {
        FOR_EACH (b, BLOCKS) values[b] = ALL(0);
      } else if (DOWN_FIRST) {
        mix_rows(in, x, rows.down, rows.taps[y], rows.weights + (long)y * rows.down.most_taps, rows.outside,
                 values);
      } else {
        read_run(in, x, y, rows.outside, values);
      }
      FOR_EACH (b, BLOCKS) cells[done + b * LANES + r] = values[b];
    }
  }
  NO_UNROLL
  for (int done = 0; done < samples; done += LANES) transpose(cells + done);
}

// Stages the taps of one result, and as many of those that come next as there is room for. It reads ahead no
// further than `last_end`, where the taps of the work-item's last result end.
FUNCTION Staged stage_taps(const Rows* rows, Line line, LineTaps taps, Staged before, int last_end,
                           lanes* cells) {
  const int held_end = line.held_first + (int)(rows->in.length / CHANNELS), room = STAGED / CHANNELS;
  Staged staged = {taps.first, taps.first + taps.count};
  if (staged.begin < line.held_first || staged.end > held_end) {
    NO_UNROLL
    for (int k = 0; k < taps.count; k++) {
      const int place = place_of_tap(line, taps.first + k);
      FOR_EACH (c, CHANNELS) cells[k * CHANNELS + c] = ALL(rows->outside);
      if (place >= 0) stage_pixels(rows, place, 1, cells + k * CHANNELS);
    }
    return staged;
  }
  // The results of a mirrored image move to the left.
  if (staged.begin < before.begin) {
    staged.begin = max(staged.end - room, line.held_first);
  } else {
    staged.end = min(min(staged.begin + room, held_end), max(staged.end, last_end));
  }
  stage_pixels(rows, staged.begin - line.held_first, staged.end - staged.begin, cells);
  return staged;
}

// `cells` starts at the result's first tap.
FUNCTION void mix_staged(const lanes* cells, LineTaps taps, const __global real* weights, lanes* results) {
  lanes origins[CHANNELS], totals[CHANNELS];
  FOR_EACH (c, CHANNELS) results[c] = cells[taps.origin * CHANNELS + c];
  if (taps.count < 2) return;
  FOR_EACH (c, CHANNELS) origins[c] = as_origin(results[c]), totals[c] = ALL(0);
  NO_UNROLL
  for (int k = 0; k < taps.count; k++) {
    FOR_EACH (c, CHANNELS) totals[c] = fma(ALL(weights[k]), cells[k * CHANNELS + c] - origins[c], totals[c]);
  }
  FOR_EACH (c, CHANNELS) results[c] = origins[c] + totals[c];
}

KERNEL resample_across_in_vectors(Grid grid, Input in_data, Layout in_layout, Output out_data,
                                  Layout out_layout, real outside, Line line,
                                  const __global LineTaps* restrict all_taps,
                                  const __global real* restrict all_weights, Line down,
                                  const __global LineTaps* restrict down_taps,
                                  const __global real* restrict down_weights) {
  const Item item = item_in(grid);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  const Rows rows = {plane_of(item, in_data, in_layout, IN_TYPE),
                     outside,
                     item.top,
                     out.height - 1,
                     down,
                     down_taps,
                     down_weights};
  const long width = out.length / CHANNELS;
  const LineTaps last = all_taps[min(item.left + SWEEP * LANES, width) - 1];
  lanes cells[STAGED];
  Staged staged = {0, 0};
  FOR_EACH_BLOCK (x, item, width) {
    lanes results[LANES * CHANNELS];
    NO_UNROLL
    for (int k = 0; k < LANES; k++) {
      const long pixel = min(x + k, width - 1);
      const LineTaps taps = all_taps[pixel];
      FOR_EACH (c, CHANNELS) results[k * CHANNELS + c] = ALL(outside);
      if (taps.count == 0) continue;
      if (taps.first < staged.begin || taps.first + taps.count > staged.end)
        staged =
            stage_taps(&rows, line, taps, staged, last.count > 0 ? last.first + last.count : INT_MAX, cells);
      mix_staged(cells + (taps.first - staged.begin) * CHANNELS, taps, all_weights + pixel * line.most_taps,
                 results + k * CHANNELS);
    }
    NO_UNROLL
    for (int done = 0; done < LANES * CHANNELS && x * CHANNELS + done < out.length; done += LANES) {
      transpose(results + done);
      NO_UNROLL
      for (int r = 0; r < min(LANES, out.height - item.top); r++)
        write_block(out, x * CHANNELS + done, item.top + r, results + done + r);
    }
  }
}
