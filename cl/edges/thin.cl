// Keeps of the slopes of an image only their crests. The outermost pixels are never on one.

FUNCTION const __global real* real_at(const __global uchar* data, const Channel* channel, Item item, int x, int y) {
  return (const __global real*)(data + offset_in(channel, x, y, item.z, item.frame));
}

KERNEL thin_edges(Grid grid, Sides sides, Input size_data, Channel given_sizes, Input x_data, Channel given_x, Input y_data, Channel given_y,
                  real low, real high, Output out_data, Channel given_out) {
  const Item item = item_in(grid);
  const Channel sizes = given_sizes, x_slopes = given_x, y_slopes = given_y, out = given_out;
  FOR_EACH_PIXEL (x, y, item, sides) {
    const __global real* size = real_at(size_data, &sizes, item, x, y);
    int edge = NO_EDGE;
    if (*size >= low && x > 0 && y > 0 && x + 1 < sides.width && y + 1 < sides.height)
      edge = edge_at(size, sizes.step / REAL_SIZE, sizes.pitch / REAL_SIZE, *real_at(x_data, &x_slopes, item, x, y),
                     *real_at(y_data, &y_slopes, item, x, y), low, high);
    set_bits_at(out_data, &out, item, x, y, edge);
  }
}
