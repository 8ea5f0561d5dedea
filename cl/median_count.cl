// Finds the median's key a bit at a time, by counting the keys below a guess. It takes any window.
//
// The search reads each row of the window once for each bit. A launch takes those readings from `first` up to
// `end`, so that it ends in time however large the window is. Between launches, each sample's key and count
// so far wait in `search`, in rows 2 y and 2 y + 1.

typedef WIDE(integer) __attribute__((aligned(REAL_SIZE))) loose_integers;

// How many keys of a row of the window are below `guess`.
FUNCTION integers count_below(const Source* in, long left, int y, integers guess) {
  integers count = 0;
  const long row = remap(y, in->height, in->border);
  if (row >= 0 && left >= 0 && left + (WIDTH - 1) * CHANNELS + LANES <= in->length) {
    const __global uchar* at = in->data + row * in->pitch + left * IN_SIZE;
    for (int i = 0; i < WIDTH; i++)
      count += (KEY(read_lanes(at + i * (CHANNELS * IN_SIZE), IN_SIZE)) < guess) & 1;
  } else {
    NO_UNROLL
    for (int i = 0; i < WIDTH; i++) count += (KEY(lanes_at(in, left + i * CHANNELS, row)) < guess) & 1;
  }
  return count;
}

KERNEL median(GRID, BORDERED_INPUT, PLANE(out), __global integer* restrict search, long search_pitch,
              int first, int end) {
  const Source in = SOURCE;
  const int y = ITEM_TOP;
  if (y >= out_height) return;
  FOR_EACH_BLOCK (x, out_length) {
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
      WRITE_BLOCK(out, x, y, OUT_SIZE, &value);
    }
  }
}
