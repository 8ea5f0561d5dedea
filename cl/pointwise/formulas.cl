// The arithmetic of the pointwise steps. The references compile this file too.

// A sum under weights of `present` in all, as one under weights of `whole`. Up to `faintest` they count as
// none.
FUNCTION lanes over_present(lanes sum, lanes present, lanes whole, lanes faintest) {
  return present > faintest ? sum * quotient(whole, present) : ALL(NAN);
}

// A value from `below` to `above` becomes the nearer of the two, but never one that is infinite.
FUNCTION lanes step_aside(lanes x, lanes below, lanes above) {
  const lanes nearer = above == ALL(INFINITY) || x - below < above - x ? below : above;
  return x >= below && x <= above ? nearer : x;
}

// `kind` counts as Formula::Kind does, and is a constant.
FUNCTION lanes formula(int kind, lanes x, lanes y, lanes a, lanes b) {
  enum {
    AFFINE_MAP,
    ADD,
    MULTIPLY,
    DIVIDE,
    ABSOLUTE_VALUE,
    SQUARE_ROOT,
    THRESHOLD,
    THRESHOLD_PRESENT,
    NORMALISE,
    SQUARE,
    ADD_SQUARE,
    SHARPEN,
    MARK_EQUAL,
    MARK_WHERE,
    IS_PRESENT,
    KEEP_MISSING,
    REPLACE_MISSING,
    OVER_PRESENT,
    STEP_ASIDE,
    ROUND_BETWEEN,
    SHARE_OF,
    AT_MOST,
    AT_LEAST
  };
  if (kind == AFFINE_MAP) return fma(x, a, b);
  if (kind == ADD) return fma(b, y, a * x);
  if (kind == MULTIPLY) return x * y;
  if (kind == DIVIDE) return divide(x, y);
  if (kind == ABSOLUTE_VALUE) return fabs(x);
  if (kind == SQUARE_ROOT) return square_root(x);
  if (kind == THRESHOLD) return x > a ? b : ALL(0);
  if (kind == THRESHOLD_PRESENT) return x > a ? b : x == x ? ALL(0) : x;
  // From [a, b] to [0, 1]. Halves keep the widest range finite.
  if (kind == NORMALISE) return divide(fma(x, ALL(0.5f), a * ALL(-0.5f)), fma(b, ALL(0.5f), a * ALL(-0.5f)));
  if (kind == SQUARE) return x * x;
  if (kind == ADD_SQUARE) return fma(x, x, y);
  // x is y blurred.
  if (kind == SHARPEN) return fma(a, y - x, y);
  // b is 1 / a, and a itself gives exactly 1.
  if (kind == SHARE_OF) return x == a ? ALL(1) : x * b;
  // NaN ranks above every number.
  if (kind == AT_MOST) return y < x || x != x ? y : x;
  if (kind == AT_LEAST) return x > y ? x : y;

  // A missing sample is NaN, or in an input `a`.
  if (kind == MARK_EQUAL) return x == a ? ALL(NAN) : x;
  if (kind == MARK_WHERE) return y != ALL(0) ? ALL(NAN) : x;
  if (kind == IS_PRESENT) return x == x ? ALL(1) : ALL(0);
  if (kind == KEEP_MISSING) return y == y && y != a ? x : ALL(NAN);
  if (kind == REPLACE_MISSING) return x == x ? x : a;
  if (kind == OVER_PRESENT) return over_present(x, y, a, b);
  if (kind == STEP_ASIDE) return step_aside(x, a, b);
  // To a whole number from a to b, as an integer's type would hold it. NaN stays.
  if (kind == ROUND_BETWEEN) return ((x < a ? a : x > b ? b : x) + ALL(ROUNDER)) - ALL(ROUNDER);
  return x;
}
