// Gives each pixel its first key and its ceiling.
//
// For a reconstruction, `first` is the image that grows, and `second` bounds it. For a watershed they are the
// image and the seeds, which may have a mask. Labels are kept negated, so that the least has the highest key.

KERNEL start_flood(Grid grid, Sides sides, int is_watershed, Input first_data, Channel given_first,
                   Input second_data, Channel given_second, int has_mask, Input mask_data, Channel given_mask,
                   long highest, __global Key* restrict keys, __global Key* restrict ceilings,
                   __global uint* restrict labels, __global uint* trouble) {
  const Item item = item_in(grid);
  const Channel first = channel_at(0, given_first), second = channel_at(1, given_second),
                mask = channel_at(2, given_mask);
  FOR_EACH_PIXEL (x, y, item, sides) {
    const long cell = cell_of(sides, item, x, y);
    const ulong own = bits_at(first_data, &first, item, x, y),
                other = bits_at(second_data, &second, item, x, y);
    const Key key = (Key)key_of_bits(own, &first.format);
    if (is_watershed == 0) {
      const Key ceiling = is_missing(other, &second.format) ? 0 : (Key)key_of_bits(other, &second.format);
      keys[cell] = is_missing(own, &first.format) ? 0 : min(key, ceiling), ceilings[cell] = ceiling;
      continue;
    }
    const ulong label = label_of(other, &second.format);
    if (label > (ulong)highest) give_up(trouble);
    const bool is_open = !is_missing(own, &first.format) &&
                         (has_mask == 0 || is_set(bits_at(mask_data, &mask, item, x, y), &mask.format));
    ceilings[cell] = is_open ? ~key : 0;
    keys[cell] = is_open && label != 0 ? ~key : 0;
    labels[cell] = is_open ? 0 - (uint)label : 0;
  }
}
