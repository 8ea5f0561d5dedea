// The minimum or, with LARGEST, the maximum of a window, as the arithmetic of a fold (fold.cl).
// NaN is passed over, unless the window holds nothing else.

#if IN_SIZE < 4
#define EMPTY ALL(LARGEST ? 0 : 65535)
#else
#define EMPTY ALL(NAN)
#endif

FUNCTION lanes extreme(lanes best, lanes value) {
#if IN_SIZE < 4
  // Values that are never negative sort as their bits do.
  return AS_LANES(LARGEST ? max(AS_INTEGERS(best), AS_INTEGERS(value))
                          : min(AS_INTEGERS(best), AS_INTEGERS(value)));
#else
  return (LARGEST ? value > best : value < best) | (best != best) ? value : best;
#endif
}

#define TAKES_PART(k) true
#define FOLD(total, k, value) extreme(total, value)
#define FINISH(total) (total)
