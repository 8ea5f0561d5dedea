// The filters of Lee, Kuan and Frost, on the mean and the variation of a window. NaN takes no part.

// The variation is Ci2: the variance, over n - 1, divided by the square of the mean. It is 0 where the mean
// is.
FUNCTION void measure_window(const Window* w, lanes* mean, lanes* variation) {
  lanes sum = ALL(0), count = ALL(0);
  FOR_EACH_TAP (w, dx, dy, dz) {
    const lanes value = at3(w, dx, dy, dz);
    sum += value == value ? value : ALL(0);
    count += value == value ? ALL(1) : ALL(0);
  }
  const lanes rough = divide(sum, count);
  const lanes unit = divide(ALL(1), rough);
  // The deviations also give back what the sum has lost.
  lanes deviations = ALL(0), squares = ALL(0);
  FOR_EACH_TAP (w, dx, dy, dz) {
    const lanes value = at3(w, dx, dy, dz);
    const lanes deviation = value == value ? value - rough : ALL(0);
    deviations += deviation;
    squares = fma(deviation * unit, deviation * unit, squares);
  }
  const lanes ratio = divide(squares, count - ALL(1));
  *mean = rough != ALL(0) && fabs(rough) < ALL(INFINITY) ? rough + divide(deviations, count) : rough;
  *variation = ratio < ALL(INFINITY) ? ratio : ALL(0);
}

FUNCTION lanes local_variation(const Window* w) {
  lanes mean = ALL(0), variation = ALL(0);
  measure_window(w, &mean, &variation);
  return variation;
}

// The numbers are Cu2, and a factor that is 1 for Lee's filter and 1 / (1 + Cu2) for Kuan's.
FUNCTION lanes lee_or_kuan(const Window* w) {
  lanes mean = ALL(0), variation = ALL(0);
  measure_window(w, &mean, &variation);
  const lanes centre = at(w, 0, 0), speckle = ALL(w->first);
  const lanes gain = (ALL(1) - divide(speckle, variation)) * ALL(w->second);
  return variation > speckle && centre == centre ? fma(gain, centre - mean, mean) : mean;
}

// The first number is the damping.
FUNCTION lanes frost(const Window* w) {
  lanes mean = ALL(0), variation = ALL(0);
  measure_window(w, &mean, &variation);
  const lanes decay = -ALL(w->first) * variation;
  lanes sum = ALL(0), weights = ALL(0);
  FOR_EACH_TAP (w, dx, dy, dz) {
    const lanes value = at3(w, dx, dy, dz);
    const lanes weight = exponential(decay * square_root(ALL(dx * dx + dy * dy + dz * dz)));
    sum = value == value ? fma(weight, value - mean, sum) : sum;
    weights += value == value ? weight : ALL(0);
  }
  return variation > ALL(0) && weights > ALL(0) ? mean + divide(sum, weights) : mean;
}
