// Applies an expression to each sample, and to that of a second image.

KERNEL pointwise(Grid grid, Input in_data, Layout in_layout, Output out_data, Layout out_layout,
                 Input second_data, Layout second_layout, Numbers numbers) {
  const Item item = item_in(grid);
  const Plane in = plane_of(item, in_data, in_layout, IN_TYPE);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  const Plane second = plane_of(item, second_data, second_layout, SECOND_TYPE);
  if (item.top >= out.height) return;
  FOR_EACH_BLOCK (x, item, out.length) {
    lanes values[COLS];
    read_block(in, x, item.top, values);
    apply_expression(values, second, numbers, x, item.top);
    write_block(out, x, item.top, values);
  }
}
