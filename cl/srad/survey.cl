// Finds each channel's range.

// Tallies the largest keys of v and of -v, shifted to be unsigned.
KERNEL survey(Grid grid, Input in_data, Layout in_layout, Area area, __global ulong* restrict tallies) {
  const Item item = item_in(grid);
  const Plane in = plane_of(item, in_data, in_layout, IN_TYPE);
  SHARED ulong scratch[GROUP * TALLIES];
  Tally own = empty_tally();
  const int top = item.top;
  FOR_EACH_BLOCK (x, item, in.length) {
    integers highest[COLS], lowest[COLS];
    FOR_EACH_COLUMN (c) highest[c] = lowest[c] = ~INTEGER_MAX;
    for (int y = top; y < min(top + ROWS, in.height); y++) {
      lanes values[COLS];
      read_block(in, x, y, values);
      FOR_EACH_COLUMN (c) {
        const lanes value = values[c];
        highest[c] = max(highest[c], to_key(MISSING ? (value == value ? value : ALL(-INFINITY)) : value));
        lowest[c] = max(lowest[c], to_key(MISSING ? (value == value ? -value : ALL(-INFINITY)) : -value));
      }
    }
    FOR_EACH_COLUMN (c) {
      tally_column(&own, 0, CONVERT(ulong, highest[c]) ^ (ulong)1 << 63, true, x + c, area);
      tally_column(&own, 1, CONVERT(ulong, lowest[c]) ^ (ulong)1 << 63, true, x + c, area);
    }
  }
  write_tallies(tallies, grid, item, scratch, &own, true);
}
