// The minimum or, with LARGEST, the maximum of a window, as the arithmetic of a fold (fold/fold.cl).
// NaN is passed over, unless the window holds nothing else.
//
// HAS_HEIGHTS  each sample first has its weight added. A weight of NaN so leaves its tap out.

#define IS_NEVER_NEGATIVE (IS_INTEGER(IN_TYPE) && !IS_SIGNED(IN_TYPE) && !HAS_HEIGHTS)

#if IS_INTEGER(IN_TYPE) && !HAS_HEIGHTS
#define EMPTY ALL(LARGEST ? LOWEST_OF(IN_TYPE) : (int)HIGHEST_OF(IN_TYPE))
#else
#define EMPTY ALL(NAN)
#endif

FUNCTION lanes take(Weights weights, lanes best, int k, lanes value) {
#if HAS_HEIGHTS
  value += ALL(weights[k]);
#endif
#if IS_NEVER_NEGATIVE
  // Values that are never negative sort as their bits do.
  return AS_LANES(LARGEST ? max(AS_INTEGERS(best), AS_INTEGERS(value))
                          : min(AS_INTEGERS(best), AS_INTEGERS(value)));
#elif defined(NVIDIA)
  return LARGEST ? fmax(best, value) : fmin(best, value);  // One instruction there.
#else
  return (LARGEST ? value > best : value < best) | (best != best) ? value : best;
#endif
}

FUNCTION bool takes_part(Weights weights, int k) { return true; }
FUNCTION lanes finish(lanes total, real scale, real offset) { return total; }
