// Small footprints go through a selection network: a fixed series of minima and maxima that gives one rank
// for each output of a block. Neighbouring outputs share most of them (lib/operations/rank/network.hpp).
//
// NETWORK lists its steps as four numbers: the kind, the value that the step gives, and two operands. The
// steps expand inside select_rank(), where they read its `slices` and write its `results`.

#define STEP(kind, value, a, b) STEP_OF_KIND_##kind(value_##value, a, b);
#define STEP_OF_KIND_0(value, line, place) \
  const keys value = key_at(slices[line / LINES], line % LINES, place)
#define STEP_OF_KIND_1(value, a, b) const keys value = first_of(value_##a, value_##b)
#define STEP_OF_KIND_2(value, a, b) const keys value = last_of(value_##a, value_##b)
#define STEP_OF_KIND_3(value, row, column) results[row][column] = value

// The key at a place of line t, counted from where the block's first window starts.
FUNCTION keys key_at(Lines lines, int t, int place) {
  const __global uchar* line = lines.first + t * lines.pitch;
  const int k = TAP(0) + place;
#if LANES > 1
  return read_keys(line + k * SIZE_OF(IN_TYPE));
#elif COLS == 1
  return key_of(read_sample(line + k * SIZE_OF(IN_TYPE), IN_TYPE));
#else
  // The compiler reads each pack only once.
  uint words[4];
  read_words(line + (k - k % PACK(IN_TYPE)) * SIZE_OF(IN_TYPE), IN_TYPE, words);
  if (IS_NARROW_INTEGER(IN_TYPE)) return DIRECTED(unpack_integer(words, k % PACK(IN_TYPE), IN_TYPE));
  return key_of(unpack(words, k % PACK(IN_TYPE), IN_TYPE));
#endif
}

#if LANES > 1
RARE void write_some_keys(__global uchar* at, int count, const key* each) {
  NO_UNROLL
  for (int k = 0; k < count; k++) write_sample(at + k * SIZE_OF(IN_TYPE), IN_TYPE, sample_with(each[k]));
}
#endif

FUNCTION void write_results(Plane out, long x, int y, const keys* results) {
#if LANES > 1
  if (x + KEY_LANES <= out.length) return write_keys(address(out, x, y), results[0]);
  const union {
    keys all;
    key each[KEY_LANES];
  } parts = {results[0]};
  write_some_keys(address(out, x, y), (int)(out.length - x), parts.each);
#else
  real samples[COLS];
  FOR_EACH_COLUMN (c) samples[c] = sample_with(results[c]);
  write_block(out, x, y, samples);
#endif
}

KERNEL select_rank(Grid grid, Input in_data, Layout in_layout, Input aprons, ApronLayout apron_layout,
                   int border, Output out_data, Layout out_layout) {
  const Item item = item_in(grid);
  const Plane in = plane_of(item, in_data, in_layout, IN_TYPE);
  const Plane out = plane_of(item, out_data, out_layout, IN_TYPE);
  const int top = item.top;
  if (top >= out.height) return;
  // A vector of keys may be as wide as several blocks.
  FOR_EACH_BLOCK (x, item, out.length) {
    if (LANES > 1 && x % KEY_LANES != 0) continue;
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
