// Finds the least and the greatest finite sample of each cell. The image is one tile.

KERNEL find_range(Grid grid, Input in_data, Layout in_layout, Survey survey, __global real* restrict ends) {
  const Item item = item_in(grid);
  const Cell cell = cell_of(item, survey, in_data, in_layout);
  real low = INFINITY, high = -INFINITY;
  FOR_EACH_ROW_OF_CELL (y, cell, item) {
    FOR_EACH_PIXEL_OF_ROW (x, cell, item) {
      const real value = sample_in_row(cell.slice + y * in_layout.pitch, x);
      const bool counts = fabs(value) < INFINITY;
      low = counts && value < low ? value : low;
      high = counts && value > high ? value : high;
    }
  }
#if GROUP > 1
  SHARED real lows[GROUP], highs[GROUP];
  for (int count = GROUP; count > 1; count = (count + 1) / 2) {
    lows[item.index] = low, highs[item.index] = high;
    barrier(CLK_LOCAL_MEM_FENCE);
    const int other = item.index + (count + 1) / 2;
    if (other < count)
      low = lows[other] < low ? lows[other] : low, high = highs[other] > high ? highs[other] : high;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#endif
  const ulong own = ((ulong)item.frame * grid.slices + item.z) * grid.groups + item.group;
  if (item.index == 0) ends[2 * own] = low, ends[2 * own + 1] = high;
}
