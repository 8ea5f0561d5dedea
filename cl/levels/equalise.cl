// Applies the tables of CLAHE to one frame. A work-item has a pixel in each of ROWS rows at a time.

HAS_SIZE(TileGrid, 64);

typedef struct {
  real scales[5], rules[3 * CHANNELS];
} TileNumbers;

KERNEL equalise(Grid grid, Input in_data, Layout in_layout, Output out_data, Layout out_layout,
                TileGrid tiles, TileNumbers numbers, const __global int* restrict tables) {
  const Item item = item_in(grid);
  const Plane in = plane_of(item, in_data, in_layout, IN_TYPE);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  const int entries = tiles.held[0] * tiles.held[1] * tiles.held[2] * tiles.bins;
  // Mesa 22.3 crashes if the loops read these from the argument.
  real rules[3 * CHANNELS];
  FOR_EACH (k, 3 * CHANNELS) rules[k] = numbers.rules[k];
  UNROLL_BY(4)
  for (int r = 0; r < ROWS; r++) {
    const int y = item.top + r;
    if (y >= out.height) break;
    // A CPU's compiler makes vectors of this loop, which FOR_EACH_BLOCK would hinder.
    const long end = min(item.left + SWEEP, out.length / CHANNELS);
    for (long x = item.left; x < end; x++) {
      FOR_EACH (c, CHANNELS) {
        const real value = read_sample(address(in, x * CHANNELS + c, y), IN_TYPE);
        write_lanes(address(out, x * CHANNELS + c, y), OUT_TYPE,
                    equalised(value, rules + 3 * c, &tiles, tables + c * entries, numbers.scales, x, y,
                              item.z, IS_FLAT));
      }
    }
  }
}
