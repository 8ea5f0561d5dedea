// For CPUs: the minimum of a small rectangle, in one trip over the image.
//
// A work-item moves down its strip. Along each axis it first joins a few neighbouring pixels into a part, and
// then the parts that cover the window, of which the last may overlap the one before. Downwards, both wait in
// rings of rows.
//
// CAPACITY  the cells that its line and rings have room for.

#define VECTORS 4
#define MOST_JOINED 6

typedef struct {
  int width, height;  // A work-item's outputs, in samples and rows.
  int pitch;          // Of its line and rings, in vectors.
  int window_width, window_height;
  int anchor_x, anchor_y;
  int part_width, part_height;  // With 1, the window is joined from single pixels.
} RectangleStrip;
HAS_SIZE(RectangleStrip, 36);

// Lines that are joined with one another.
typedef struct {
  const loose_cells* each[MOST_JOINED];
  int count;
} Joined;

// So many lines across: those at each `step` pixels on, and the last at `last`.
FUNCTION void list_across(Joined* joined, const cells* line, int step, int last) {
  joined->count = (last + step - 1) / step;
  for (int k = 0; k < joined->count; k++)
    joined->each[k] = (const loose_cells*)((const cell*)line + min((k + 1) * step, last) * CHANNELS);
}

typedef struct {
  cells* first;
  int rows, newest;
} Ring;

// Moves on a row, and gives its place. `earlier` gets the rows at each `step` before it, and the oldest.
FUNCTION cells* turn_ring(Ring* ring, Joined* earlier, int step, int pitch) {
  ring->newest = ring->newest + 1 == ring->rows ? 0 : ring->newest + 1;
  earlier->count = 0;
  NO_UNROLL
  for (int back = step; back < ring->rows - 1 + step; back += step) {
    const int row = ring->newest - min(back, ring->rows - 1);
    earlier->each[earlier->count++] = ring->first + (row < 0 ? row + ring->rows : row) * pitch;
  }
  return ring->first + ring->newest * pitch;
}

FUNCTION void join(cells* block, const Joined* lines, long x) {
  NO_UNROLL
  for (int k = 0; k < lines->count; k++) {
    FOR_EACH (v, VECTORS) {
      const cells other = lines->each[k][x + v];
      block[v] = JOINED(block[v], other);
    }
  }
}

KERNEL fold_rectangle(Grid grid, Input in_data, Layout in_layout, int border, real outside, Output out_data,
                      Layout out_layout, RectangleStrip strip) {
  const Item item = item_in(grid);
  const Source in = source_of(item, in_data, in_layout, border, outside);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  cells line[CAPACITY / CELL_LANES];
  Ring pixels = {line + strip.pitch, strip.part_height, 0};
  Ring parts = {pixels.first + pixels.rows * strip.pitch, strip.window_height - strip.part_height + 1, 0};
  Joined part_across, window_across, part_down, window_down;
  list_across(&part_across, line, 1, strip.part_width - 1);
  list_across(&window_across, line, strip.part_width, strip.window_width - strip.part_width);

  const long left = (long)item.group_x * strip.width;
  const int width = (int)min((long)strip.width, out.length - left);
  const int staged = width + (strip.window_width - 1) * CHANNELS;
  const int top = item.group_y * strip.height;
  NO_UNROLL
  for (int y = top - (strip.window_height - 1); y < min(top + strip.height, out.height); y++) {
    fill_line((cell*)line, &in, left - strip.anchor_x * CHANNELS,
              (long)y + strip.window_height - 1 - strip.anchor_y, staged, 1);
    cells block[VECTORS];
    NO_UNROLL
    for (long x = 0; part_across.count > 0 && x * CELL_LANES < staged; x += VECTORS) {
      FOR_EACH (v, VECTORS) block[v] = line[x + v];
      join(block, &part_across, x);
      FOR_EACH (v, VECTORS) line[x + v] = block[v];
    }

    cells* newest_pixels = turn_ring(&pixels, &part_down, 1, strip.pitch);
    cells* newest_parts = turn_ring(&parts, &window_down, strip.part_height, strip.pitch);
    __global uchar* to = address(out, left, y);
    // So many vectors go straight to the image. At least one is left for write_line(), which can end
    // anywhere.
    const long whole = y < top ? 0 : max(width - CELL_LANES, 0) / (VECTORS * CELL_LANES) * VECTORS;
    NO_UNROLL
    for (long x = 0; x * CELL_LANES < width; x += VECTORS) {
      FOR_EACH (v, VECTORS) block[v] = line[x + v];
      join(block, &window_across, x);
      if (part_down.count > 0) {
        FOR_EACH (v, VECTORS) newest_pixels[x + v] = block[v];
        join(block, &part_down, x);
      }
      FOR_EACH (v, VECTORS) newest_parts[x + v] = block[v];
      join(block, &window_down, x);
      FOR_EACH (v, VECTORS) {
        __global uchar* at = to + (x + v) * (CELL_LANES * SIZE_OF(OUT_TYPE));
        if (v * CELL_LANES * SIZE_OF(OUT_TYPE) % 64 == 0) PREFETCH(at + 2 * out.pitch);
        if (x < whole) write_keys(at, block[v], 1);
        if (x >= whole) line[x + v] = block[v];
      }
    }
    const int written = whole * CELL_LANES;
    if (y >= top) write_line(out, left + written, y, (cell*)line + written, width - written, 1, 0);
  }
}
