// Writes the samples that a reconstruction's keys stand for, or a watershed's labels.

KERNEL finish_flood(Grid grid, Sides sides, int is_watershed, const __global Key* restrict keys,
                    Output out_data, Channel given) {
  const Item item = item_in(grid);
  const Channel out = channel_at(0, given);
  FOR_EACH_PIXEL (x, y, item, sides) {
    const Key key = keys[cell_of(sides, item, x, y)];
    set_bits_at(out_data, &out, item, x, y, is_watershed != 0 ? 0 - key : bits_of_key(key, &out.format));
  }
}
