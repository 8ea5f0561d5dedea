// For GPUs: a row or column, in the parts that sum_parts() lists. A group stages a tile in local memory. Each
// work-item takes a span of neighbouring outputs from there, and grows their parts in registers.
//
// IS_ACROSS                whether the line is a row.
// LEVELS                   the longest parts have 2^LEVELS taps.
// SPAN                     the outputs of a work-item. An odd number spares it bank conflicts.
// TILE_WIDTH, TILE_HEIGHT  those of a group, in samples and rows.
// PITCH, TILE_ROWS         its local memory, with room for the longest window.

#define LONGEST (1 << LEVELS)
#define FEWEST_LONGEST 4
#define MOST_LONGEST 7
#define TAP_STEP (IS_ACROSS ? CHANNELS : PITCH)

// Adds a part for each of the low bits of `taps`.
FUNCTION void add_short_parts(cell* totals, const __local cell* from, int taps) {
  if (taps % LONGEST == 0) return;
  // The parts of one length, from the place of the next that is taken on. Spare ones are never used.
  cell parts[SPAN + 2 * LONGEST];
  FOR_EACH (k, SPAN + 2 * LONGEST) parts[k] = k < SPAN + LONGEST - 2 ? from[k * TAP_STEP] : 0;
  FOR_EACH (level, LEVELS) {
    const int length = 1 << level;
    if ((taps & length) != 0) {
      FOR_EACH (c, SPAN) totals[c] = JOINED(totals[c], parts[c]);
      FOR_EACH (k, SPAN + LONGEST) parts[k] = JOINED(parts[k + length], parts[k + 2 * length]);
    } else {
      FOR_EACH (k, SPAN + LONGEST) parts[k] = JOINED(parts[k], parts[k + length]);
    }
  }
}

// Entry k of a level is the part that ends at tap k.
typedef cell PartsByLevel[LEVELS + 1][SPAN + MOST_LONGEST * LONGEST];

FUNCTION void read_tap(PartsByLevel parts, const __local cell* from, int k) {
  parts[0][k] = from[k * TAP_STEP];
  FOR_EACH (level, LEVELS) {
    if (k + 1 >= 2 << level) parts[level + 1][k] = JOINED(parts[level][k - (1 << level)], parts[level][k]);
  }
}

FUNCTION void add_longest_parts(cell* totals, const __local cell* from, int count) {
  PartsByLevel parts;
  FOR_EACH (k, SPAN - 1) read_tap(parts, from, k);
  FOR_EACH (j, MOST_LONGEST) {
    if (j >= FEWEST_LONGEST && j >= count) break;
    FOR_EACH (k, LONGEST) read_tap(parts, from, SPAN - 1 + j * LONGEST + k);
    FOR_EACH (c, SPAN) totals[c] = JOINED(totals[c], parts[LEVELS][(j + 1) * LONGEST - 1 + c]);
  }
}

FUNCTION void stage_taps(__local cell* table, const Source* in, long left, long top, int taps, int anchor,
                         real weight, int item) {
  const TileLayout layout = {table, 1, PITCH};
  const Patch patch = IS_ACROSS ? patch_at(in, left - anchor * CHANNELS, top,
                                           TILE_WIDTH + (taps - 1) * CHANNELS, TILE_HEIGHT, 1)
                                : patch_at(in, left, top - anchor, TILE_WIDTH, TILE_HEIGHT + taps - 1, 1);
  stage_patch(layout, in, patch, weight, item);
  barrier(CLK_LOCAL_MEM_FENCE);
}

// Deals a row's totals out anew through local memory, so that neighbours write neighbouring samples.
FUNCTION void interleave_spans(cell* totals, __local cell* own, const __local cell* row, int lane) {
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH (c, SPAN) {
    if (lane < GROUP_X / CHANNELS * CHANNELS) own[c * CHANNELS] = totals[c];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH (c, SPAN) totals[c] = row[min(c * GROUP_X + lane, TILE_WIDTH - 1)];
}

// The totals go down from sample `lane` of the tile's row y, or across it GROUP_X samples apart.
FUNCTION void write_span(Plane out, long left, int lane, long y, const cell* totals, real scale,
                         real offset) {
  const int columns = (int)min(out.length - left, (long)TILE_WIDTH) - lane, rows = (int)(out.height - y);
  if (columns <= 0 || rows <= 0) return;
  __global uchar* to = address(out, left + lane, y);
  FOR_EACH (c, SPAN) {
    if (IS_ACROSS ? c * GROUP_X < columns : c < rows)
      write_sample(to, OUT_TYPE, result_of(totals[c], scale, offset));
    to += IS_ACROSS ? GROUP_X * SIZE_OF(OUT_TYPE) : out.pitch;
  }
}

KERNEL fold_spans(Grid grid, Input in_data, Layout in_layout, int border, real outside, Output out_data,
                  Layout out_layout, int taps, int anchor, real weight, real scale, real offset) {
  const Item item = item_in(grid);
  const Source in = source_of(item, in_data, in_layout, border, outside);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  SHARED cell table[TILE_ROWS * PITCH];
  const long left = (long)item.group_x * TILE_WIDTH, top = (long)item.group_y * TILE_HEIGHT;
  stage_taps(table, &in, left, top, taps, anchor, weight, item.index);

  const int lane = item.index % GROUP_X, line = item.index / GROUP_X;
  // Spare work-items repeat the last pixel's spans.
  const int pixel = min(lane / CHANNELS, GROUP_X / CHANNELS - 1);
  __local cell* own = table + (IS_ACROSS ? line * PITCH + pixel * SPAN * CHANNELS + lane % CHANNELS
                                         : line * SPAN * PITCH + lane);
  cell totals[SPAN];
  FOR_EACH (c, SPAN) totals[c] = EMPTY_CELL;
  add_short_parts(totals, own, taps);
  add_longest_parts(totals, own + taps % LONGEST * TAP_STEP, taps / LONGEST);

  if (IS_ACROSS) interleave_spans(totals, own, table + line * PITCH, lane);
  write_span(out, left, lane, top + (IS_ACROSS ? line : line * SPAN), totals, scale, offset);
}
