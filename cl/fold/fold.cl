// A fold takes a window to one value, a tap at a time: slices from the front, rows from the top, and each
// row from the left.
// The operation's file comes before this one, and supplies:
//
// EMPTY         the total of no taps.
// takes_part()  whether tap k counts.
// take()        the total with tap k's value taken in.
// finish()      the result for a whole window's total.
//
// ORDER belongs to the plan, and every schedule (the other files of this folder) keeps to it:
//
// CHAINED      one running total through the whole window.
// BY_ROWS      a total for each row, and these are added up. This bounds the error of a larger window.
// SEPARABLE    the first WIDTH weights fold each row, and the next HEIGHT weights fold the rows' totals.
//              In a volume, the last DEPTH weights fold the slices' totals.
// COMPENSATED  the window is cut into panels of PANEL columns. Panel by panel, the total of each of its
//              rows is added with Kahan's correction. A window of one column counts as a row.

#define CHAINED 0
#define BY_ROWS 1
#define SEPARABLE 2
#define COMPENSATED 3

// SMALL says that the window is small enough for its loops to be unrolled.

#if SMALL
#define UNROLL_IF_SMALL UNROLL
#else
#define UNROLL_IF_SMALL NO_UNROLL
#endif

// Folds a line's taps into a block's totals, under the weights from `first` on.
FUNCTION void fold_taps(lanes* totals, const lanes* line, int first, Weights weights) {
  UNROLL
  for (int i = 0; i < WIDTH; i++) {
    if (!takes_part(weights, first + i)) continue;
    FOR_EACH_COLUMN (c) totals[c] = take(weights, totals[c], first + i, line[TAP(i) + c]);
  }
}

// The work on a line that all the rows it serves have in common.
FUNCTION void prepare_line(lanes* shared, const lanes* line, Weights weights) {
  FOR_EACH_COLUMN (c) shared[c] = EMPTY;
  if (ORDER == SEPARABLE) fold_taps(shared, line, 0, weights);
}

// Folds in a line as row j of the window. The rows of a dense window count on from slice to slice.
FUNCTION void fold_line(lanes* totals, const lanes* line, const lanes* shared, int j, Weights weights) {
#if ORDER == SEPARABLE
  if (!takes_part(weights, WIDTH + j)) return;
  FOR_EACH_COLUMN (c) totals[c] = take(weights, totals[c], WIDTH + j, shared[c]);
#elif ORDER == BY_ROWS
  lanes row[COLS];
  FOR_EACH_COLUMN (c) row[c] = EMPTY;
  fold_taps(row, line, j * WIDTH, weights);
  FOR_EACH_COLUMN (c) totals[c] += row[c];
#else
  fold_taps(totals, line, j * WIDTH, weights);
#endif
}
