// The mean under Gaussian weights of distance and of difference from the centre. NaN takes no part.
// The numbers are 1 / (sqrt(2 ln 2) sigma), for space and for range.

// 2^-x for x of 0 or more, and 0 for NaN. In floats it is a polynomial within 2e-7, at half the cost of
// exponential().
FUNCTION lanes halved(lanes x) {
  if (BY_SIZE(0, 1) != 0) return exponential((x == x ? x : ALL(INFINITY)) * -EXACTLY(0.6931471805599453));
  const lanes within = x < ALL(127) ? x : ALL(127);  // 2^-127 comes out as 0.
  const lanes rounded = ALL(ROUNDER + 127) - within;
  const lanes f = (ALL(ROUNDER + 127) - rounded) - within;
  const lanes high = fma(fma(ALL(0.00132647269f), f, ALL(0.00967151266f)), f, ALL(0.0555073374f));
  return fma(fma(fma(high, f, ALL(0.240222421f)), f, ALL(0.693146978f)), f, ALL(1)) *
         AS_LANES(AS_INTEGERS(rounded) << FRACTION_BITS);
}

// The square of the distance between a tap's colour and the centre's, in the channels that both have.
FUNCTION lanes colour_distance(const Window* w, int dx, int dy, int dz) {
  lanes squares = ALL(0);
  for (int c = 0; c < channels(w); c++) {
    const lanes difference = (tap(w, 0, dx, dy, dz, c) - tap(w, 0, 0, 0, 0, c)) * ALL(w->second);
    squares = difference == difference ? fma(difference, difference, squares) : squares;
  }
  return squares;
}

FUNCTION lanes bilateral(const Window* w) {
  const lanes centre = at(w, 0, 0), origin = fabs(centre) < ALL(INFINITY) ? centre : ALL(0);
  // A missing centre is as near to every value.
  const lanes gain = centre == centre ? ALL(channels(w) == 1 ? w->second : 0) : ALL(0);
  lanes sum = ALL(0), weights = ALL(0);
  FOR_EACH_TAP (w, dx, dy, dz) {
    const lanes step = at3(w, dx, dy, dz) - origin;
    lanes exponent =
        fma(step * gain, step * gain, ALL(dx * dx + dy * dy + dz * dz) * ALL(w->first * w->first));
    if (channels(w) > 1) exponent += colour_distance(w, dx, dy, dz);
    const lanes weight = halved(exponent);
    sum = weight > ALL(0) ? fma(weight, step, sum) : sum;
    weights += weight;
  }
  return fabs(centre) == ALL(INFINITY) ? centre : origin + divide(sum, weights);
}
