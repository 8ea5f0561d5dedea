// Maps the samples to J, and sums J for the first iteration's Q.

// For |x| <= 1, by Taylor's series. The host supplies 1 / n.
TABLE real inverse[] = INVERSES;

FUNCTION lanes exponential(lanes x) {
  lanes sum = ALL(1);
  UNROLL
  for (int n = EXP_TERMS; n > 0; n--) sum = fma(x * inverse[n], sum, ALL(1));
  return sum;
}

KERNEL enter(Grid grid, Input in_data, Layout in_layout, Output out_data, Layout out_layout,
             const __global real* restrict all_tables, Area whole_area, __global ulong* restrict tallies) {
  const Item item = item_in(grid);
  const Plane in = plane_of(item, in_data, in_layout, IN_TYPE);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  const Area area = area_for(item, whole_area);
  SHARED ulong scratch[GROUP * TALLIES];
  Tally own = empty_tally();
  const __global real* tables = all_tables + (long)item.frame * (TABLES * PATTERN);
  const int top = item.top;
  FOR_EACH_BLOCK (x, item, in.length) {
    Moments moments;
    clear(&moments);
    for (int y = top; y < min(top + ROWS, in.height); y++) {
      lanes values[COLS];
      read_block(in, x, y, values);
      FOR_EACH_COLUMN (c) {
        const lanes scaled = values[c] * look_up(tables, GAIN_IN, x, c);
        values[c] = look_up(tables, IS_EXP, x, c) != 0 ? exponential(scaled) * (real)0x1p26f : scaled;
      }
      write_block(out, x, y, values);
      if (has_row(area, y)) count(&moments, values);
    }
    tally_moments(&own, &moments, x, area);
  }
  write_tallies(tallies, grid, item, scratch, &own, false);
}
