// out = a * first + b * second.

KERNEL add(Grid grid, Input first_data, Layout first_layout, Input second_data, Layout second_layout,
           Output out_data, Layout out_layout, real a, real b) {
  const Item item = item_in(grid);
  const Plane first = plane_of(item, first_data, first_layout, IN_TYPE);
  const Plane second = plane_of(item, second_data, second_layout, SECOND_TYPE);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  const int y = item.top;
  if (y >= out.height) return;
  FOR_EACH_BLOCK (x, item, out.length) {
    lanes sums[COLS];
    read_block(first, x, y, sums);
    FOR_EACH_COLUMN (c) sums[c] *= a;
    lanes others[COLS];
    read_block(second, x, y, others);
    FOR_EACH_COLUMN (c) sums[c] = fma(ALL(b), others[c], sums[c]);
    write_block(out, x, y, sums);
  }
}
