// For CPUs: a work-item moves down its strip, ROWS at a time. It turns each row of the bordered image into
// keys once, and keeps them in a ring of lines, from which the network reads.
//
// WIDTH, HEIGHT, DEPTH  the window, whose anchor is (ANCHOR_X, ANCHOR_Y, ANCHOR_Z).
// PITCH                 the vectors that a line has room for.

#define LINES (ROWS + HEIGHT - 1)
#define KEY_AT(line, place) (*(const loose_cells*)(lines[line] + x + place))

// Gives the lines of the block whose first row is y, for each slice of the window. Those that the block above
// has left in the rings are not filled again.
FUNCTION void fill_rings(const cell** lines, cells* rings, const Source* in, long left, int width, int y,
                         bool is_first) {
  NO_UNROLL
  for (int dz = 0; dz < DEPTH; dz++) {
    const Source slice = DEPTH > 1 ? slice_beside(in, dz - ANCHOR_Z) : *in;
    NO_UNROLL
    for (int t = 0; t < LINES; t++) {
      cell* line = (cell*)(rings + (dz * LINES + ((uint)y + t) % LINES) * PITCH);
      lines[dz * LINES + t] = line;
      if (is_first || t >= HEIGHT - 1)
        fill_line(line, &slice, left - ANCHOR_X * CHANNELS, (long)y + t - ANCHOR_Y,
                  width + (WIDTH - 1) * CHANNELS, 1);
    }
  }
}

KERNEL select_rank(Grid grid, Input in_data, Layout in_layout, int border, real outside, Output out_data,
                   Layout out_layout, int strip_width, int strip_height) {
  const Item item = item_in(grid);
  const Source in = source_of(item, in_data, in_layout, border, outside);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  const long left = (long)item.group_x * strip_width;
  const int width = (int)min((long)strip_width, out.length - left);
  const int top = item.group_y * strip_height, height = min(strip_height, out.height - top);
  cells rings[DEPTH * LINES * PITCH];
  NO_UNROLL
  for (int done = 0; done < height; done += ROWS) {
    const cell* lines[DEPTH * LINES];
    fill_rings(lines, rings, &in, left, width, top + done, done == 0);
    NO_UNROLL
    for (long next = 0; next < width; next += CELL_LANES) {
      // The last vector overlaps the one before it.
      const long x = min(next, (long)max(width - CELL_LANES, 0));
      keys results[ROWS][1];
      NETWORK(STEP)
      FOR_EACH (r, ROWS) {
        if (done + r >= height) continue;
        __global uchar* at = address(out, left + x, top + done + r);
        PREFETCH(at + ROWS * out.pitch);
        if (width >= CELL_LANES) {
          write_keys(at, results[r][0], 1);
        } else {
          const keys some = results[r][0];
          write_line(out, left, top + done + r, (const cell*)&some, width, 1, 0);
        }
      }
    }
  }
}
