// Places between the samples of an image, and the weights of the samples around them. The host compiles this
// file too.
//
// A position is an index with 32 bits of fraction. A float would be too coarse in a large image.

#define WHOLE_PIXEL 0x100000000
// For a position that gives the border's constant, whatever lies near it.
#define NOWHERE (-0x4000000000000000)

// What becomes of a position before the first sample or after the last. As primitives/warp.hpp numbers them.
enum { STAYS, IS_NOWHERE, IS_CLAMPED, IS_MIRRORED, IS_REFLECTED, IS_WRAPPED };

INTEGER_FUNCTION int64 placed(int64 position, int64 size, int beyond) {
  const int64 last = (size - 1) * WHOLE_PIXEL;
  if (position == NOWHERE || beyond == STAYS || (position >= 0 && position <= last)) return position;
  if (beyond == IS_NOWHERE) return NOWHERE;
  if (beyond == IS_CLAMPED || size == 1) return position < 0 ? 0 : last;
  if (beyond == IS_WRAPPED) return position < 0 ? position % last + last : position % last;
  // A mirror stands on the outermost sample, or half a pixel further out.
  const int64 margin = beyond == IS_REFLECTED ? WHOLE_PIXEL / 2 : 0, length = last + 2 * margin;
  const int64 turned = (position < -margin ? -position - margin : position + margin) % (2 * length);
  return (turned > length ? 2 * length - turned : turned) - margin;
}

// A spline of an even order is centred on the nearest sample, and one of an odd order between two.
INTEGER_FUNCTION int64 centred(int64 position, int order) {
  return position + (order % 2 == 0 ? WHOLE_PIXEL / 2 : 0);
}
INTEGER_FUNCTION int64 first_tap(int64 position, int order) {
  return (centred(position, order) >> 32) - order / 2;
}

// How far a position lies between two samples. A float takes the leading 24 bits, which it holds exactly.
FUNCTION void find_fraction(int64 position, int order, lanes* fraction) {
  const int64 bits = centred(position, order) & (WHOLE_PIXEL - 1);
  *fraction = BY_SIZE(0, 1) != 0 ? ALL(bits) * ALL(0x1p-32f) : ALL((int)(bits >> 8)) * ALL(0x1p-24f);
}

// Of the order + 1 samples from first_tap() on, by the recursion of Cox and de Boor.
FUNCTION void weights_at(lanes t, int order, lanes* weights) {
  weights[0] = order < 2    ? ALL(1)
               : order == 2 ? ALL(0.5f)
               : order == 3 ? EXACTLY(0.16666666666666666)
               : order == 4 ? EXACTLY(0.041666666666666664)
                            : EXACTLY(0.008333333333333333);
  UNROLL
  for (int degree = 1; degree <= order; degree++) {
    weights[degree] = t * weights[degree - 1];
    UNROLL
    for (int k = degree - 1; k > 0; k--)
      weights[k] = fma(t + ALL(degree - k), weights[k - 1], (ALL(k + 1) - t) * weights[k]);
    weights[0] = (ALL(1) - t) * weights[0];
  }
}

FUNCTION void spline_weights(int64 position, int order, lanes* weights) {
  lanes fraction = ALL(0);
  find_fraction(position, order, &fraction);
  weights_at(fraction, order, weights);
}

// Samples are summed as differences from one of them, so that a flat area keeps its value exactly.
FUNCTION lanes as_origin(lanes sample) { return fabs(sample) < ALL(INFINITY) ? sample : ALL(0); }
