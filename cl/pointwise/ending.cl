// An expression on each sample of a block, and on that of a second image. It ends another program, or is all
// of pointwise.cl.
//
// NUMBER_COUNT  of the expression. Without TERMS (terms.cl), the samples stay as they are.
// SECOND_TYPE   of the second image, or -1 without one.

#ifdef TERMS
#define HAS_EXPRESSION 1
#else
#define HAS_EXPRESSION 0
#endif

typedef struct {
  real at[LARGER(NUMBER_COUNT, 1)];
} Numbers;

// For the row of a block that starts at sample x, which is inside the image.
FUNCTION void apply_expression(lanes* values, Plane second, Numbers numbers, long x, long y) {
#if HAS_EXPRESSION
  lanes seconds[COLS];
  FOR_EACH_COLUMN (c) seconds[c] = ALL(0);
#if SECOND_TYPE >= 0
  read_block(second, x, y, seconds);
#endif
#define SAMPLE(input, channel) ((input) == 0 ? values[c] : seconds[c])
#define CHANNEL() channels_from(x + c, CHANNELS)
#define NUMBER(index) ALL(numbers.at[index])
  FOR_EACH_COLUMN (c) {
    TERMS;
    values[c] = RESULT;
  }
#endif
}
