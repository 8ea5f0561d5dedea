// A fold takes a window to one value, a tap at a time: rows from the top, and each row from the left.
// The operation supplies EMPTY, TAKES_PART, FOLD and FINISH. ORDER belongs to the plan, and every schedule
// (fold_*.cl) keeps to it:
//
// CHAINED      one running total through the whole window.
// BY_ROWS      a total for each row, and these are added up. This bounds the error of a larger window.
// SEPARABLE    the first WIDTH weights fold each row, and the next HEIGHT weights fold the rows' totals.
// COMPENSATED  totals of up to 16 taps of a row, added up with Kahan's correction.

#define CHAINED 0
#define BY_ROWS 1
#define SEPARABLE 2
#define COMPENSATED 3

#define WEIGHTS_IN const __global real* restrict weights
#define COEFFICIENTS WEIGHTS_IN, real scale, real offset

#if SMALL
#define UNROLL_IF_SMALL UNROLL
#else
#define UNROLL_IF_SMALL NO_UNROLL
#endif

// Folds a line's taps into a block's totals, under the weights from `first` on.
FUNCTION void fold_taps(lanes* totals, const lanes* line, int first, WEIGHTS_IN) {
  UNROLL
  for (int i = 0; i < WIDTH; i++) {
    if (!TAKES_PART(first + i)) continue;
    FOR_EACH_COLUMN (c) totals[c] = FOLD(totals[c], first + i, line[TAP(i) + c]);
  }
}

// The work on a line that all the rows it serves have in common.
FUNCTION void prepare_line(lanes* shared, const lanes* line, WEIGHTS_IN) {
  FOR_EACH_COLUMN (c) shared[c] = EMPTY;
  if (ORDER == SEPARABLE) fold_taps(shared, line, 0, weights);
}

// Folds in a line as row j of the window.
FUNCTION void fold_line(lanes* totals, const lanes* line, const lanes* shared, int j, WEIGHTS_IN) {
#if ORDER == SEPARABLE
  if (!TAKES_PART(WIDTH + j)) return;
  FOR_EACH_COLUMN (c) totals[c] = FOLD(totals[c], WIDTH + j, shared[c]);
#elif ORDER == BY_ROWS
  lanes row[COLS];
  FOR_EACH_COLUMN (c) row[c] = EMPTY;
  fold_taps(row, line, j * WIDTH, weights);
  FOR_EACH_COLUMN (c) totals[c] += row[c];
#else
  fold_taps(totals, line, j * WIDTH, weights);
#endif
}
