// Links each pixel of a watershed to the neighbours that it learns from, once all levels are known.
//
// First come the steps: a pixel at a seed or beside a lower level has none, and any other is linked to its
// neighbours of the same level. Then come the labels: a pixel is linked to those neighbours that are least
// in level, and then in steps. Levels and steps have their bits inverted, so the least is the highest.

KERNEL link_pixels(Grid grid, Sides sides, int knows_steps, const __global Key* restrict levels,
                   __global uint* steps, const __global uint* restrict labels,
                   __global uint* restrict links) {
  const Item item = item_in(grid);
  FOR_EACH_PIXEL (x, y, item, sides) {
    const long cell = cell_of(sides, item, x, y);
    const Key own = levels[cell];
    Key best_level = own;
    uint best_steps = 0, linked = 0;
    FOR_EACH_NEIGHBOUR (n) {
      const long other = cell + ((long)DZ(n) * sides.height + DY(n)) * sides.width + DX(n);
      const Key level = is_within(sides, x + DX(n), y + DY(n), (int)item.z + DZ(n)) ? levels[other] : 0;
      if (level < best_level || level == 0) continue;
      const uint its_steps = knows_steps != 0 ? steps[other] : 0;
      if (level > best_level || its_steps > best_steps)
        best_level = level, best_steps = its_steps, linked = 0;
      if (its_steps == best_steps) linked |= 1U << n;
    }
    const bool is_settled = own == 0 || labels[cell] != 0 || (knows_steps == 0 && best_level > own);
    links[cell] = is_settled ? 0 : linked;
    if (knows_steps == 0) steps[cell] = is_settled ? ~0U : 0;
  }
}
