// Formulas that are applied one after another, by a program of their own or to another program's results.
//
// FORMULAS(ROW)  for each its place, its kind, whether it reads the second image, and where alpha comes from.
// SECOND_TYPE    of that image, or -1 without one.

// As Formula::AlphaFrom numbers them.
enum { ALPHA_FROM_FORMULA, ALPHA_FROM_X, ALPHA_FROM_Y };

// Each formula's a and b.
typedef struct {
  real at[2 * LARGER(FORMULA_COUNT, 1)];
} FormulaNumbers;

FUNCTION lanes apply_formula(int kind, int alpha_from, lanes x, lanes y, real a, real b, long place) {
  const lanes result = formula(kind, x, y, ALL(a), ALL(b));
  if (alpha_from == ALPHA_FROM_FORMULA) return result;
  return channels_from(place, CHANNELS) == ALL(CHANNELS - 1) ? (alpha_from == ALPHA_FROM_X ? x : y) : result;
}

// To the row of a block that starts at sample x, which is inside the image.
FUNCTION void apply_formulas(lanes* values, Plane second, FormulaNumbers numbers, long x, long y) {
  lanes seconds[COLS];
  FOR_EACH_COLUMN (c) seconds[c] = ALL(0);
#if SECOND_TYPE >= 0
  read_block(second, x, y, seconds);
#endif
#define APPLY(k, kind, reads_second, alpha_from)                                                       \
  FOR_EACH_COLUMN (c)                                                                                  \
    values[c] =                                                                                        \
        apply_formula(kind, alpha_from, values[c], reads_second ? seconds[c] : ALL(numbers.at[2 * k]), \
                      numbers.at[2 * k], numbers.at[2 * k + 1], x + c);
  FORMULAS(APPLY)
#undef APPLY
}
