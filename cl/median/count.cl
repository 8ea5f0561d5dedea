// Finds the median's key a bit at a time, by counting the keys below a guess. It takes any window.
//
// The search reads each row of the window once for each bit. A launch takes those readings from `first` up to
// `end`, so that it ends in time however large the window is. Between launches, each sample's key and count
// so far wait in `search`, in rows 2 y and 2 y + 1.

// How many keys of a row of the window are below `guess`.
FUNCTION integers count_below(const Source* in, long left, int y, integers guess) {
  integers count = 0;
  const long row = remap(y, in->height, in->border);
  if (row >= 0 && left >= 0 && left + (WIDTH - 1) * CHANNELS + LANES <= in->length) {
    const __global uchar* at = source_address(in, left, row);
    for (int i = 0; i < WIDTH; i++)
      count += (KEY(read_lanes(at + i * (CHANNELS * SIZE_OF(IN_TYPE)), IN_TYPE)) < guess) & 1;
  } else {
    NO_UNROLL
    for (int i = 0; i < WIDTH; i++) count += (KEY(lanes_at(in, left + i * CHANNELS, row)) < guess) & 1;
  }
  return count;
}

KERNEL median(Grid grid, Input in_data, Layout in_layout, int border, real outside, Output out_data,
              Layout out_layout, __global integer* restrict search, long search_pitch, int first, int end) {
  const Item item = item_in(grid);
  const Source in = source_of(in_data, in_layout, border, outside);
  const Plane out = plane_of(out_data, out_layout, OUT_TYPE);
  const int y = item.top;
  if (y >= out.height) return;
  FOR_EACH_BLOCK (x, item, out.length) {
    const long saved = 2 * y * search_pitch + x;
    integers key = LOWEST_KEY, count = 0;
    if (first > 0) {
      key = *(__global loose_integers*)(search + saved);
      count = *(__global loose_integers*)(search + saved + search_pitch);
    }
    NO_UNROLL
    for (int reading = first; reading < end; reading++) {
      const integers guess = key ^ BIT(KEY_BITS - 1 - reading / HEIGHT);
      count += count_below(&in, x - ANCHOR_X * CHANNELS, y - ANCHOR_Y + reading % HEIGHT, guess);
      if (reading % HEIGHT < HEIGHT - 1) continue;
      key = count <= AREA / 2 ? guess : key;
      count = 0;
    }
    if (end < KEY_BITS * HEIGHT) {
      *(__global loose_integers*)(search + saved) = key;
      *(__global loose_integers*)(search + saved + search_pitch) = count;
    } else {
      const lanes value = VALUE(key);
      write_block(out, x, y, &value);
    }
  }
}
