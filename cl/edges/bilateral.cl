// The mean under Gaussian weights of distance and of difference from the centre. NaN takes no part.
// The numbers are 1 / (sqrt(2) sigma), for space and for range.

FUNCTION lanes bilateral(const Window* w) {
  const lanes centre = at(w, 0, 0), origin = fabs(centre) < ALL(INFINITY) ? centre : ALL(0);
  lanes sum = ALL(0), weights = ALL(0);
  FOR_EACH_TAP (w, dx, dy, dz) {
    lanes exponent = ALL(dx * dx + dy * dy + dz * dz) * ALL(w->first * w->first);
    for (int c = 0; c < channels(w); c++) {
      const lanes difference = (tap(w, 0, dx, dy, dz, c) - tap(w, 0, 0, 0, 0, c)) * ALL(w->second);
      exponent = difference == difference ? fma(difference, difference, exponent) : exponent;
    }
    const lanes value = at3(w, dx, dy, dz), weight = exponential(-exponent);
    const lanes counted = value == value ? weight : ALL(0);
    sum = counted > ALL(0) ? fma(counted, value - origin, sum) : sum;
    weights += counted;
  }
  return origin + divide(sum, weights);
}
