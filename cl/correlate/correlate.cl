// out = scale * sum(weight * in) + offset, as the arithmetic of a fold (fold/fold.cl).
//
// The weights come with each launch, so that new ones need no new program.
//
// SKIP_ZEROS  whether the weights are tested for 0, which would turn a NaN or an infinity into NaN.
// ZERO_TAPS   a bit for each of the first 64 weights that is known to be 0.
// AFFINE      whether there may be a scale or an offset.

FUNCTION real weight(Weights weights, int k) { return weights[k]; }

#define EMPTY ALL(0)
FUNCTION bool takes_part(Weights weights, int k) {
  if (ZERO_TAPS != 0) return ((ulong)ZERO_TAPS >> k & 1) == 0;
  return !SKIP_ZEROS || weight(weights, k) != 0;
}
FUNCTION lanes take(Weights weights, lanes total, int k, lanes value) {
  return fma(ALL(weight(weights, k)), value, total);
}
FUNCTION lanes finish(lanes total, real scale, real offset) {
  return AFFINE ? fma(total, ALL(scale), ALL(offset)) : total;
}
