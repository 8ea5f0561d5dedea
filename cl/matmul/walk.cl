// out = a x b, with the arithmetic of tile.cl.

// A work-item keeps ROWS x SWEEP vectors of sums in registers and reads both inputs from global memory.
KERNEL matmul(Grid grid, Input a_data, Layout a_layout, Input b_data, Layout b_layout, Output out_data,
              Layout out_layout) {
  const Item item = item_in(grid);
  const Plane a = plane_of(item, a_data, a_layout, REAL_TYPE);
  const Plane b = plane_of(item, b_data, b_layout, REAL_TYPE);
  const Plane out = plane_of(item, out_data, out_layout, REAL_TYPE);
  const int top = item.top;
  const long left = item.left;
  if (top >= out.height || left >= out.length) return;

  lanes sums[ROWS][SWEEP];
  UNROLL
  for (int i = 0; i < ROWS * SWEEP; i++) sums[i / SWEEP][i % SWEEP] = ALL(0);

  for (int k = 0; k < b.height; k++) {
    lanes row[SWEEP];
    UNROLL
    for (int v = 0; v < SWEEP; v++) {
      const long x = left + v * LANES < b.length ? left + v * LANES : left;
      if (LANES > 1) PREFETCH(address(b, x, k + 8));
      read_block(b, x, k, row + v);
    }
    UNROLL
    for (int r = 0; r < ROWS; r++) {
      const real factor = read_sample(address(a, (long)k, min(top + r, a.height - 1)), REAL_TYPE);
      UNROLL
      for (int v = 0; v < SWEEP; v++) sums[r][v] = fma(ALL(factor), row[v], sums[r][v]);
    }
  }

  UNROLL
  for (int i = 0; i < ROWS * SWEEP; i++) {
    const long x = left + i % SWEEP * LANES;
    const int y = top + i / SWEEP;
    if (x < out.length && y < out.height) write_block(out, x, y, &sums[i / SWEEP][i % SWEEP]);
  }
}
