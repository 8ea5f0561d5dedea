// For GPUs: the table is CAPACITY cells of local memory, and each work-item keeps OUTPUTS totals in
// registers. A tile's width is a power of two that is at most GROUP, or else the tile is one row.

#define CELLS_AT_ONCE 8

typedef struct __attribute__((aligned(16))) {
  cell each[4];
} FourCells;

// In place. A round writes only cells that no later round reads.
FUNCTION void grow_table(__local cell* table, int cells, int by, int item) {
  NO_UNROLL
  for (int first = 0; first < cells; first += CELLS_AT_ONCE * GROUP) {
    cell grown[CELLS_AT_ONCE];
    __local cell* own = table + first + item;
    const int room = cells - first - item;
    UNROLL
    for (int k = 0; k < CELLS_AT_ONCE; k++) {
      const cell near = k * GROUP < room ? own[k * GROUP] : 0,
                 far = k * GROUP < room ? own[k * GROUP + by] : 0;
      grown[k] = JOINED(near, far);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int k = 0; k < CELLS_AT_ONCE; k++) {
      if (k * GROUP < room) own[k * GROUP] = grown[k];
    }
  }
}

// The same with four cells an access, for a distance that allows it.
FUNCTION void grow_table_by_fours(__local FourCells* table, int fours, int by, int item) {
  NO_UNROLL
  for (int first = 0; first < fours; first += 3 * GROUP) {
    FourCells grown[3];
    __local FourCells* own = table + first + item;
    const int room = fours - first - item;
    UNROLL
    for (int k = 0; k < 3; k++) {
      if (k * GROUP >= room) continue;
      const FourCells near = own[k * GROUP], far = own[k * GROUP + by];
      UNROLL
      for (int i = 0; i < 4; i++) grown[k].each[i] = JOINED(near.each[i], far.each[i]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int k = 0; k < 3; k++) {
      if (k * GROUP < room) own[k * GROUP] = grown[k];
    }
  }
}

KERNEL fold_chords(Grid grid, Input in_data, Layout in_layout, int border, real outside, Output out_data,
                   Layout out_layout, ChordTile tile, const __global int* restrict list, real weight,
                   real scale, real offset) {
  const Item item = item_in(grid);
  const Source in = source_of(item, in_data, in_layout, border, outside);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  SHARED cell table[ROUND_UP(CAPACITY, 4)];
  const long left = (long)item.group_x * tile.width;
  const long top = (long)item.group_y * tile.height;
  // A work-item's outputs are GROUP apart.
  const int column = item.index % tile.width, row = item.index / tile.width;
  const int columns_on = tile.width > GROUP ? GROUP : 0, rows_on = GROUP / tile.width;
  const int cells_on = rows_on * tile.pitch + columns_on;

  cell totals[OUTPUTS];
  UNROLL
  for (int k = 0; k < OUTPUTS; k++) totals[k] = EMPTY_CELL;
  int cells = 0;  // Those that still stand for a whole chord.
  NO_UNROLL
  for (int step = 0; step < list[0]; step++) {
    const Level level = level_at(list, step);
    if (level.restages) {
      barrier(CLK_LOCAL_MEM_FENCE);
      const Source slice = slice_beside(&in, level.front);
      const TileLayout layout = {table, 1, tile.pitch};
      stage_patch(layout, &slice,
                  patch_at(&slice, left + level.left, top + level.top, tile.pitch, tile.rows, 1), weight,
                  item.index);
      cells = tile.pitch * tile.rows;
    } else {
      cells -= level.grow;
      if (level.grow % 4 == 0) {
        grow_table_by_fours((__local FourCells*)table, (cells + 3) / 4, level.grow / 4, item.index);
      } else {
        grow_table(table, cells, level.grow, item.index);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int take = level.first_take; take < level.end_take; take++) {
      const __local cell* chords = table + row * tile.pitch + column + list[take];
      UNROLL
      for (int k = 0; k < OUTPUTS; k++) {
        const cell chord = chords[k * cells_on];
        totals[k] = JOINED(totals[k], chord);
      }
    }
  }

  __global uchar* to = address(out, left + column, top + row);
  const long to_step = rows_on * out.pitch + columns_on * SIZE_OF(OUT_TYPE);
  const int columns = (int)min(out.length - left - column, (long)tile.width),
            rows = (int)(out.height - top - row);
  const int room = columns <= 0 || rows <= 0 ? 0 : columns_on > 0 ? columns : rows;
  UNROLL
  for (int k = 0; k < OUTPUTS; k++, to += to_step) {
    if (k * (columns_on + rows_on) < room) write_sample(to, OUT_TYPE, result_of(totals[k], scale, offset));
  }
}
