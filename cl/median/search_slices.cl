// Finds each median in the slices (slices.cl).

#define WORDS ((HEIGHT + WORD - 1) / WORD)
#define FOR_EACH_WORD(w) \
  UNROLL                 \
  for (int w = 0; w < WORDS; w++)
#define FOR_EACH_TAP(i) \
  UNROLL_BY(32)         \
  for (int i = 0; i < WIDTH; i++)

#define word PASTE(u, integer)

FUNCTION word lowest_bits(int count) { return count >= WORD ? ~(word)0 : ((word)1 << max(count, 0)) - 1; }

FUNCTION integers ones(integers bits) {
#if LANES == 1
  return popcount(bits);
#else
  // PoCL's popcount() takes vectors apart.
  const word all = ~(word)0;
  WIDE(word) sums = CONVERT(word, bits);
  sums -= sums >> 1 & all / 3;
  sums = (sums & all / 5) + (sums >> 2 & all / 5);
  return CONVERT(integer, ((sums + (sums >> 4)) & all / 17) * (all / 255) >> (WORD - 8));
#endif
}

KERNEL median(Grid grid, Input slices_data, Layout slices_layout, Output out_data, Layout out_layout) {
  const Item item = item_in(grid);
  const Plane slices = plane_of(slices_data, slices_layout, REAL_TYPE);
  const Plane out = plane_of(out_data, out_layout, OUT_TYPE);
  FOR_EACH_BLOCK (x, item, out.length) {
    NO_UNROLL
    for (int y = item.top; y < min(item.top + ROWS, out.height); y++) {
      // The window's rows begin at this bit of a word, and go on in the low bits of the word below.
      const int first = y % WORD;
      const integer low = lowest_bits(first);
      const int below = (y + HEIGHT - 1) / WORD;

      // The samples that begin with the bits found so far, and how many of them sort before the median.
      integers left[WORDS][WIDTH];
      integers before = AREA / 2;
      FOR_EACH_WORD (w) {
        const int end = first + HEIGHT - w * WORD;
        FOR_EACH_TAP (i) left[w][i] = (integer)((lowest_bits(end) & ~low) | (lowest_bits(end - WORD) & low));
      }

      integers key = LOWEST_KEY;
      NO_UNROLL
      for (int bit = KEY_BITS - 1; bit >= 0; bit--) {
        integers zeros[WORDS][WIDTH];
        integers count = 0;
        FOR_EACH_WORD (w) {
          FOR_EACH_TAP (i) {
            const integers upper = *words_at(slices, x + i * CHANNELS, y / WORD + w, bit);
            const integers lower = *words_at(slices, x + i * CHANNELS, min(y / WORD + w + 1, below), bit);
            zeros[w][i] = left[w][i] & ((upper & ~low) | (lower & low));
            count += ones(zeros[w][i]);
          }
        }
        const integers is_one = count <= before ? (integers)-1 : 0;
        before -= count & is_one;
        key ^= BIT(bit) & is_one;
        FOR_EACH_WORD (w) {
          FOR_EACH_TAP (i) left[w][i] = zeros[w][i] ^ (left[w][i] & is_one);
        }
      }
      const lanes value = VALUE(key);
      write_block(out, x, y, &value);
    }
  }
}
