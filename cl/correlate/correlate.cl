// out = scale * sum(weight * in) + offset, as the arithmetic of a fold (fold/fold.cl).
//
// WEIGHTS     if defined, the weights as constants; otherwise they come from a buffer.
// SKIP_ZEROS  whether a zero weight must, or had better, be left out.
// AFFINE      whether there is a scale or an offset.

#define Weights const __global real* restrict

#ifdef WEIGHTS
TABLE real weight_table[] = WEIGHTS;
FUNCTION real weight(Weights weights, int k) { return weight_table[k]; }
#else
FUNCTION real weight(Weights weights, int k) { return weights[k]; }
#endif

#define EMPTY ALL(0)
FUNCTION bool takes_part(Weights weights, int k) { return !SKIP_ZEROS || weight(weights, k) != 0; }
FUNCTION lanes take(Weights weights, lanes total, int k, lanes value) {
  return fma(ALL(weight(weights, k)), value, total);
}
FUNCTION lanes finish(lanes total, real scale, real offset) {
  return AFFINE ? fma(total, ALL(scale), ALL(offset)) : total;
}
