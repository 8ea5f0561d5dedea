// Keeps of the slopes of an image only their crests. The outermost pixels are never on one.

KERNEL thin_edges(Grid grid, Sides sides, const __global real* restrict x_slopes,
                  const __global real* restrict y_slopes, const __global real* restrict sizes, real low,
                  real high, Output out_data, Channel given) {
  const Item item = item_in(grid);
  const Channel out = channel_at(0, given);
  FOR_EACH_PIXEL (x, y, item, sides) {
    const long cell = cell_of(sides, item, x, y);
    const bool may_be_one =
        sizes[cell] >= low && x > 0 && y > 0 && x + 1 < sides.width && y + 1 < sides.height;
    set_bits_at(
        out_data, &out, item, x, y,
        may_be_one ? edge_at(sizes + cell, sides.width, x_slopes[cell], y_slopes[cell], low, high) : NO_EDGE);
  }
}
