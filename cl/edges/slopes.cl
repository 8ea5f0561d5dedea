// Writes three lists with a cell for each pixel: the slopes along X and along Y, and their size. A sample is
// first multiplied by the gain of its column and by that of its row, which follows the columns' in `gains`.

KERNEL write_slopes(Grid grid, Sides sides, Input in_data, Channel given, const __global real* restrict gains,
                    __global real* restrict x_slopes, __global real* restrict y_slopes,
                    __global real* restrict sizes) {
  const Item item = item_in(grid);
  const Channel in = channel_at(0, given);
  FOR_EACH_COLUMN_OF_ITEM (x, item, sides) {
    real rows[ROWS + 2][3];
    FOR_EACH (r, ROWS + 2) {
      FOR_EACH (c, 3) {
        const int column = clamp(x + c - 1, 0, sides.width - 1),
                  row = clamp(item.top + r - 1, 0, sides.height - 1);
        rows[r][c] = *(const __global real*)(in_data + offset_in(&in, column, row, item.z, item.frame)) *
                     gains[column] * gains[sides.width + row];
      }
    }
    FOR_EACH (r, ROWS) {
      real x_slope, y_slope, size;
      find_slopes(rows[r], rows[r + 1], rows[r + 2], &x_slope, &y_slope, &size);
      const long cell = cell_of(sides, item, x, item.top + r);
      if (item.top + r < sides.height) x_slopes[cell] = x_slope, y_slopes[cell] = y_slope, sizes[cell] = size;
    }
  }
}
