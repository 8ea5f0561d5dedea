// The mean under Gaussian weights of distance and of difference from the centre. NaN takes no part.
// The numbers are 1 / (sqrt(2 ln 2) sigma), for space and for range.

// The square of the distance between a tap's colour and the centre's, in the channels that both have.
FUNCTION lanes colour_distance(const Window* w, int dx, int dy, int dz) {
  lanes squares = ALL(0);
  for (int c = 0; c < channels(w); c++) {
    const lanes difference = (tap(w, 0, dx, dy, dz, c) - tap(w, 0, 0, 0, 0, c)) * ALL(w->second);
    squares = difference == difference ? fma(difference, difference, squares) : squares;
  }
  return squares;
}

// Unless it `is_even`, the third and the fourth number are the first's for Y and for Z.
FUNCTION lanes weighted_by_nearness(const Window* w, bool is_even) {
  const lanes centre = at(w, 0, 0), origin = fabs(centre) < ALL(INFINITY) ? centre : ALL(0);
  // A missing centre is as near to every value.
  const lanes gain = centre == centre ? ALL(channels(w) == 1 ? w->second : 0) : ALL(0);
  lanes sum = ALL(0), weights = ALL(0);
  FOR_EACH_TAP (w, dx, dy, dz) {
    const lanes step = at3(w, dx, dy, dz) - origin;
    const lanes distance = is_even ? ALL(dx * dx + dy * dy + dz * dz) * ALL(w->first * w->first)
                                   : ALL(dx * dx) * ALL(w->first * w->first) +
                                         ALL(dy * dy) * ALL(w->third * w->third) +
                                         ALL(dz * dz) * ALL(w->fourth * w->fourth);
    lanes exponent = fma(step * gain, step * gain, distance);
    if (channels(w) > 1) exponent += colour_distance(w, dx, dy, dz);
    const lanes weight = halved(exponent);
    sum = weight > ALL(0) ? fma(weight, step, sum) : sum;
    weights += weight;
  }
  return fabs(centre) == ALL(INFINITY) ? centre : origin + divide(sum, weights);
}

FUNCTION lanes bilateral(const Window* w) { return weighted_by_nearness(w, true); }
FUNCTION lanes uneven_bilateral(const Window* w) { return weighted_by_nearness(w, false); }
