// A cell is a sample as a sum, a minimum or another rank works on it.
//
// IS_SUM  whether it is a sum, which comes after common/totals.cl. All others come after common/keys.cl, and
//         keep the input's type. A maximum is the minimum under a weight and a scale of -1.

// JOINED takes cells and vectors of cells alike.
#if IS_SUM
typedef real cell;
#define EMPTY_CELL 0
#define JOINED(a, b) add_totals(a, b)
FUNCTION cell cell_of(real sample, real weight) { return FIRST_LANE(total_of(ALL(sample * weight))); }
FUNCTION real result_of(cell total, real scale, real offset) {
  return fma(FIRST_LANE(value_of_total(ALL(total))), scale, offset);
}
#else
typedef key cell;
#define EMPTY_CELL LAST_KEY
#define JOINED(a, b) ((b) < (a) ? (b) : (a))
FUNCTION cell cell_of(real sample, real weight) { return key_of(sample, weight); }
FUNCTION real result_of(cell total, real scale, real offset) { return sample_with(total, scale); }
#endif
