// Writes each pixel's distance, or the name of its nearest site.

KERNEL write_distances(Grid grid, Sides sides, const __global Cost* restrict costs,
                       const __global uint* restrict names, int metric, real unit, Output out_data,
                       Channel given) {
  const Item item = item_in(grid);
  const Channel out = channel_at(0, given);
  FOR_EACH_PIXEL (x, y, item, sides) {
    const long cell = cell_of(sides, item, x, y);
    const bool is_reached = costs[cell] != UNREACHED(Cost);
    if (WANTED == DISTANCES) {
      real cost = INFINITY;
      if (is_reached) convert_cost(costs[cell], &cost);
      *(__global real*)(out_data + offset_in(&out, x, y, item.z, item.frame)) =
          (metric == EUCLIDEAN ? nearest_root(cost) : cost) * unit;
    } else {
      set_bits_at(out_data, &out, item, x, y, is_reached || WANTED == NEAREST_PIXELS ? names[cell] : 0);
    }
  }
}
