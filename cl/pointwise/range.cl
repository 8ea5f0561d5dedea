// Finds the least and the greatest finite sample of each work-item's ROWS x SWEEP samples.

KERNEL find_range(Grid grid, Input in_data, Layout in_layout, __global real* restrict ends) {
  const Item item = item_in(grid);
  const Plane in = plane_of(item, in_data, in_layout, IN_TYPE);
  real low = INFINITY, high = -INFINITY;
  for (int y = item.top; y < min(item.top + ROWS, in.height); y++) {
    FOR_EACH_BLOCK (x, item, in.length) {
      const real value = read_sample(address(in, x, y), IN_TYPE);
      const bool counts = fabs(value) < INFINITY;
      low = counts && value < low ? value : low;
      high = counts && value > high ? value : high;
    }
  }
  const ulong own =
      (((ulong)item.frame * grid.slices + item.z) * grid.groups + item.group) * GROUP + item.index;
  ends[2 * own] = low;
  ends[2 * own + 1] = high;
}
