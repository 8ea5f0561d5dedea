// Counts each channel's local variations, for their median. Each group has BINS counts a channel of its own.
//
// A bin is a sixteenth of an octave, from FIRST_BIN on. What is less than that, or NaN, is not counted.

KERNEL histogram(Grid grid, Input in_data, Layout in_layout, __global uint* restrict all_counts) {
  const Item item = item_in(grid);
  const Plane in = plane_of(item, in_data, in_layout, IN_TYPE);
  __global uint* counts =
      all_counts +
      (((ulong)item.frame * grid.slices + item.z) * grid.groups + item.group) * (CHANNELS * BINS);
  for (int k = item.index; k < CHANNELS * BINS; k += GROUP) counts[k] = 0;
  wait_for_group();
  for (int y = item.top; y < min(item.top + ROWS, in.height); y++) {
    FOR_EACH_BLOCK (x, item, in.length) {
      const uint bin = (as_uint((float)read_sample(address(in, x, y), IN_TYPE)) >> 19) - FIRST_BIN;
      if (bin >= BINS) continue;
      if (GROUP > 1) atomic_add(counts + x % CHANNELS * BINS + bin, 1U);
      if (GROUP == 1) counts[x % CHANNELS * BINS + bin]++;
    }
  }
}
