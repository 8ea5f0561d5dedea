// Sums J and J^2 over an area. With `counts_missing`, it sums 1 for each NaN in place of J.

KERNEL measure(Grid grid, Input in_data, Layout in_layout, int counts_missing, Area whole_area,
               __global ulong* restrict tallies) {
  const Item item = item_in(grid);
  const Plane in = plane_of(item, in_data, in_layout, IN_TYPE);
  const Area area = area_for(item, whole_area);
  SHARED ulong scratch[GROUP * TALLIES];
  Tally own = empty_tally();
  FOR_EACH_BLOCK (x, item, in.length) {
    Moments moments;
    clear(&moments);
    for (int y = max(item.top, area.top); y < min(item.top + ROWS, area.bottom); y++) {
      lanes values[COLS];
      read_block(in, x, y, values);
      if (MISSING && counts_missing) {
        FOR_EACH_COLUMN (c) values[c] = values[c] == values[c] ? ALL(0) : ALL(1);
      }
      count(&moments, values);
    }
    tally_moments(&own, &moments, x, area);
  }
  write_tallies(tallies, grid, item, scratch, &own, false);
}
