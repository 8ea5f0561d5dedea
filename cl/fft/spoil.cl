// An FFT takes NaN and infinities for 0. Afterwards, these two make NaN of the pixels whose weights reach
// one.
//
// MARKS  1: the output is 1 where the input is not finite, and 0 elsewhere.
//        0: the output becomes NaN where the input is not 0.

KERNEL spoil(Grid grid, Input in_data, Layout in_layout, Output out_data, Layout out_layout) {
  const Item item = item_in(grid);
  const Plane in = plane_of(item, in_data, in_layout, IN_TYPE);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  if (item.top >= out.height) return;
  FOR_EACH_BLOCK (x, item, out.length) {
    lanes given[COLS], results[COLS];
    read_block(in, x, item.top, given);
    if (!MARKS) read_block(out, x, item.top, results);
    FOR_EACH_COLUMN (c) {
      if (MARKS) results[c] = given[c] - given[c] == ALL(0) ? ALL(0) : ALL(1);
      if (!MARKS) results[c] = given[c] == ALL(0) ? results[c] : ALL(NAN);
    }
    write_block(out, x, item.top, results);
  }
}
