// A percentile of the samples that are not NaN. The first number is the percent.
//
// It stores nothing: each round counts the samples up to a guess, and narrows the range to the nearest sample
// on the side of the answer (Torben Mogensen's method).

FUNCTION lanes percentile_of_present(const Window* w) {
  const integers most = to_key(ALL(INFINITY)), least = to_key(ALL(-INFINITY));
  integers low = most, high = least;
  lanes present = ALL(0);
  FOR_EACH_TAP (w, dx, dy, dz) {
    const integers key = to_key(at3(w, dx, dy, dz));
    low = key < low ? key : low;
    high = key > high && key <= most ? key : high;
    present += key <= most ? ALL(1) : ALL(0);
  }
  while (ANY(low < high)) {
    const integers guess = (low >> 1) + (high >> 1) + (low & high & 1);
    integers below = low, above = high;
    lanes count = ALL(0);
    FOR_EACH_TAP (w, dx, dy, dz) {
      const integers key = to_key(at3(w, dx, dy, dz));
      count += key <= guess ? ALL(1) : ALL(0);
      below = key <= guess && key > below ? key : below;
      above = key > guess && key < above ? key : above;
    }
    // More than floor(present * percent / 100) samples are up to the guess, or all are.
    const lanes excess = count == present ? ALL(1) : fma(count, ALL(100), -(present * ALL(w->first)));
    high = excess > ALL(0) ? below : high;
    low = excess > ALL(0) ? low : above;
  }
  return present > ALL(0) ? AS_LANES(flip_negative(low)) : ALL(NAN);
}
