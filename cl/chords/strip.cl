// For CPUs: the table and the totals are in cache. The table has room for CAPACITY cells and the totals for
// OUTPUTS. A tile's width is a multiple of four vectors, and its pitch of one.

// Joins a row of totals with the chords that a level takes.
FUNCTION void take_chords(cells* totals, const cell* chords, int vectors, const __global int* list,
                          Level level, bool afresh) {
  for (int v = 0; v < vectors; v += 4) {
    cells four[4];
    UNROLL
    for (int k = 0; k < 4; k++) four[k] = afresh ? (cells)(EMPTY_CELL) : totals[v + k];
    NO_UNROLL
    for (int take = level.first_take; take < level.end_take; take++) {
      const loose_cells* from = (const loose_cells*)(chords + list[take]) + v;
      UNROLL
      for (int k = 0; k < 4; k++) {
        const cells chord = from[k];
        four[k] = JOINED(four[k], chord);
      }
    }
    UNROLL
    for (int k = 0; k < 4; k++) totals[v + k] = four[k];
  }
}

KERNEL fold_chords(Grid grid, Input in_data, Layout in_layout, int border, real outside, Output out_data,
                   Layout out_layout, ChordTile tile, const __global int* restrict list, real weight,
                   real scale, real offset) {
  const Item item = item_in(grid);
  const Source in = source_of(item, in_data, in_layout, border, outside);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  cells table[CAPACITY / CELL_LANES + 1], totals[OUTPUTS / CELL_LANES];
  const long left = (long)item.group_x * tile.width;
  const long top = (long)item.group_y * tile.height;
  const int height = (int)min((long)tile.height, out.height - top);
  const int rows = tile.rows - tile.height + height;
  const int vectors = tile.width / CELL_LANES;
  const int width = (int)min((long)tile.width, out.length - left);

  bool afresh = true;
  int whole_cells = 0;  // Those that still stand for a whole chord.
  NO_UNROLL
  for (int step = 0; step < list[0]; step++) {
    const Level level = level_at(list, step);
    if (level.restages) {
      const Source slice = slice_beside(&in, level.front);
      for (int row = 0; row < rows; row++)
        fill_line((cell*)table + row * tile.pitch, &slice, left + level.left, top + level.top + row,
                  width + tile.halo, weight);
      whole_cells = rows * tile.pitch;
    } else {
      whole_cells -= level.grow;
      const loose_cells* further = (const loose_cells*)((cell*)table + level.grow);
      UNROLL_BY(4)
      for (int v = 0; v < (whole_cells + CELL_LANES - 1) / CELL_LANES; v++) {
        const cells near = table[v], far = further[v];
        table[v] = JOINED(near, far);
      }
    }
    if (level.first_take == level.end_take) continue;
    const bool is_last = step == list[0] - 1;
    for (int row = 0; row < height; row++) {
      cells* line = totals + (afresh && is_last ? 0 : row * vectors);
      take_chords(line, (cell*)table + row * tile.pitch, vectors, list, level, afresh);
      if (is_last) write_line(out, left, top + row, (cell*)line, width, scale, offset);
    }
    afresh = false;
  }
}
