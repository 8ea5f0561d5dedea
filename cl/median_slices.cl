// Large windows find the median's key a bit at a time, from the top, in slices of the bordered image.
//
// A slice holds one bit of the keys of WORD rows, inverted, in a word for each column. So one popcount()
// counts the zeros in a column of the window. The KEY_BITS slices of those rows lie below each other.

#define WORD (8 * REAL_SIZE)
#define WORDS_AT(x, rows, bit) \
  *(__global loose_words*)ADDRESS(slices, x, (long)(rows)*KEY_BITS + (bit), REAL_SIZE)
typedef WIDE(integer) __attribute__((aligned(REAL_SIZE))) loose_words;

#ifdef SLICING

KERNEL slice(GRID, BORDERED_INPUT, PLANE(slices)) {
  const Source in = SOURCE;
  const int rows = ITEM_TOP;
  if (rows >= slices_height / KEY_BITS) return;
  FOR_EACH_BLOCK (x, slices_length) {
    integers words[KEY_BITS];
    UNROLL
    for (int bit = 0; bit < KEY_BITS; bit++) words[bit] = 0;
    NO_UNROLL
    for (int j = 0; j < WORD; j++) {
      const long row = remap((long)rows * WORD + j - ANCHOR_Y, in.height, border);
      const integers key = KEY(lanes_at(&in, x - ANCHOR_X * CHANNELS, row)) ^ LOWEST_KEY;
      UNROLL
      for (int bit = 0; bit < KEY_BITS; bit++) words[bit] |= (key & BIT(bit)) == 0 ? (integers)BIT(j) : 0;
    }
    UNROLL
    for (int bit = 0; bit < KEY_BITS; bit++) WORDS_AT(x, rows, bit) = words[bit];
  }
}

#else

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

KERNEL median(GRID, INPUT(slices), PLANE(out)) {
  FOR_EACH_BLOCK (x, out_length) {
    NO_UNROLL
    for (int y = ITEM_TOP; y < min(ITEM_TOP + ROWS, out_height); y++) {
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
            const integers upper = WORDS_AT(x + i * CHANNELS, y / WORD + w, bit);
            const integers lower = WORDS_AT(x + i * CHANNELS, min(y / WORD + w + 1, below), bit);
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
      WRITE_BLOCK(out, x, y, OUT_SIZE, &value);
    }
  }
}

#endif
