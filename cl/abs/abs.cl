// out = |in|

KERNEL absolute(Grid grid, Input in_data, Layout in_layout, Output out_data, Layout out_layout) {
  const Item item = item_in(grid);
  const Plane in = plane_of(item, in_data, in_layout, IN_TYPE);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  if (item.top >= out.height) return;
  FOR_EACH_BLOCK (x, item, out.length) {
    lanes values[COLS];
    read_block(in, x, item.top, values);
    FOR_EACH_COLUMN (c) values[c] = fabs(values[c]);
    write_block(out, x, item.top, values);
  }
}
