// Finds the sites, and gives them their names. They are the labelled pixels, or else those that are 0.

KERNEL find_sites(Grid grid, Sides sides, Input in_data, Channel given, long highest,
                  __global Cost* restrict costs, __global uint* restrict names, __global uint* trouble) {
  const Item item = item_in(grid);
  const Channel in = channel_at(0, given);
  FOR_EACH_PIXEL (x, y, item, sides) {
    const ulong bits = bits_at(in_data, &in, item, x, y);
    const ulong label = WANTED == NEAREST_LABELS ? label_of(bits, &in.format) : 0;
    const bool is_site = WANTED == NEAREST_LABELS ? label != 0 : (bits & in.format.magnitude) == 0;
    if (WANTED == NEAREST_LABELS && label > (ulong)highest) give_up(trouble);
    const long cell = cell_of(sides, item, x, y);
    costs[cell] = is_site ? 0 : UNREACHED(Cost);
    if (WANTED != DISTANCES)
      names[cell] = !is_site                   ? ~0U
                    : WANTED == NEAREST_LABELS ? (uint)label
                                               : (item.z * sides.height + y) * sides.width + x;
  }
}
