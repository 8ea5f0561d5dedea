// For GPUs: a work-item reads the taps of its block's network from the image, or from its apron.

#define KEY_AT(line, place) key_at(slices[line / LINES], line % LINES, place)

FUNCTION key key_at(Lines lines, int t, int place) {
  const __global uchar* line = lines.first + t * lines.pitch;
  const int k = TAP(0) + place;
#if COLS == 1
  return key_of(read_sample(line + k * SIZE_OF(IN_TYPE), IN_TYPE), 1);
#else
  // The compiler reads each pack only once.
  uint words[4];
  read_words(line + (k - k % PACK(IN_TYPE)) * SIZE_OF(IN_TYPE), IN_TYPE, words);
  if (IS_NARROW_INTEGER(IN_TYPE)) return DIRECTED(unpack_integer(words, k % PACK(IN_TYPE), IN_TYPE));
  return key_of(unpack(words, k % PACK(IN_TYPE), IN_TYPE), 1);
#endif
}

FUNCTION void write_results(Plane out, long x, int y, const key* results) {
  real samples[COLS];
  FOR_EACH_COLUMN (c) samples[c] = sample_with(results[c], 1);
  write_block(out, x, y, samples);
}

KERNEL select_rank(Grid grid, Input in_data, Layout in_layout, Input aprons, ApronLayout apron_layout,
                   int border, Output out_data, Layout out_layout) {
  const Item item = item_in(grid);
  const Plane in = plane_of(item, in_data, in_layout, IN_TYPE);
  const Plane out = plane_of(item, out_data, out_layout, IN_TYPE);
  const int top = item.top;
  if (top >= out.height) return;
  FOR_EACH_BLOCK (x, item, out.length) {
    Lines slices[DEPTH];
    UNROLL
    for (int dz = 0; dz < DEPTH; dz++) {
      const long z = DEPTH > 1 ? remap((long)item.z + dz - ANCHOR_Z, in_layout.depth, border) : item.z;
      slices[dz] = lines_in_slice(in, in_layout, aprons, apron_layout, item, x, z);
    }
    keys results[ROWS][COLS];
    NETWORK(STEP)
    UNROLL
    for (int r = 0; r < ROWS; r++) {
      if (top + r < out.height) write_results(out, x, top + r, results[r]);
    }
  }
}
