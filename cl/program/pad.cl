// Copies an image as `real`, with its border around it: `left` samples, `top` rows and `front` slices before
// it.

KERNEL pad(Grid grid, Input in_data, Layout in_layout, int border, real outside, Output out_data,
           Layout out_layout, int left, int top, int front) {
  const Item item = item_in(grid);
  const Source own = source_of(item, in_data, in_layout, border, outside);
  const Source in = slice_beside(&own, -front);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  if (item.top >= out.height) return;
  const long row = remap(item.top - top, in.height, border);
  FOR_EACH_BLOCK (x, item, out.length) {
    const lanes value = lanes_at(&in, x - left, row);
    write_block(out, x, item.top, &value);
  }
}
