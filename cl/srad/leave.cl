// Maps J back to samples.

TABLE real inverse[] = INVERSES;

// For 1/e <= x <= e, as 2 atanh((x - 1) / (x + 1)).
FUNCTION lanes logarithm(lanes x) {
  const lanes z = quotient(x - ALL(1), x + ALL(1));
  lanes sum = ALL(0);
  UNROLL
  for (int n = LOG_TERMS; n >= 0; n--) sum = fma(sum, z * z, ALL(inverse[2 * n + 1]));
  return (z + z) * sum;
}

KERNEL leave(Grid grid, Input in_data, Layout in_layout, Output out_data, Layout out_layout,
             const __global real* restrict all_tables) {
  const Item item = item_in(grid);
  const Plane in = plane_of(item, in_data, in_layout, IN_TYPE);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  const __global real* tables = all_tables + (long)item.frame * (TABLES * PATTERN);
  const int top = item.top;
  FOR_EACH_BLOCK (x, item, in.length) {
    for (int y = top; y < min(top + ROWS, in.height); y++) {
      lanes values[COLS];
      read_block(in, x, y, values);
      FOR_EACH_COLUMN (c) {
        lanes value = look_up(tables, IS_EXP, x, c) != 0 ? logarithm(values[c] * (real)0x1p-26f) : values[c];
        value *= look_up(tables, GAIN_OUT, x, c);
        value = value > look_up(tables, LOWEST, x, c) ? value : look_up(tables, LOWEST, x, c);
        values[c] = unless_missing(
            values[c], value < look_up(tables, HIGHEST, x, c) ? value : look_up(tables, HIGHEST, x, c));
      }
      write_block(out, x, y, values);
    }
  }
}
