// out = scale * sum(weight * in) + offset, as the arithmetic of a fold (fold.cl).
//
// WEIGHTS     if defined, the weights as constants; otherwise they come from a buffer.
// SKIP_ZEROS  whether a zero weight must, or had better, be left out.
// AFFINE      whether there is a scale or an offset.

#ifdef WEIGHTS
TABLE real weight_table[] = WEIGHTS;
#define WEIGHT(k) weight_table[k]
#else
#define WEIGHT(k) weights[k]
#endif

#define EMPTY ALL(0)
#define TAKES_PART(k) (!SKIP_ZEROS || WEIGHT(k) != 0)
#define FOLD(total, k, value) fma(ALL(WEIGHT(k)), value, total)
#define FINISH(total) (AFFINE ? fma(total, ALL(scale), ALL(offset)) : (total))
