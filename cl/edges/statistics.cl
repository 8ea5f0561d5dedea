// The deviation and the commonest value of a window. NaN takes no part.

// Over n, and not n - 1. Unless the first number is 1, it gives the square of that.
FUNCTION lanes deviation(const Window* w) {
  lanes sum = ALL(0), count = ALL(0);
  FOR_EACH_TAP (w, dx, dy, dz) {
    const lanes value = at3(w, dx, dy, dz);
    sum += value == value ? value : ALL(0);
    count += value == value ? ALL(1) : ALL(0);
  }
  // The differences from a rough mean are small, and their sum says how rough that was.
  const lanes rough = divide(sum, count);
  lanes differences = ALL(0), squares = ALL(0);
  FOR_EACH_TAP (w, dx, dy, dz) {
    const lanes value = at3(w, dx, dy, dz);
    const lanes difference = value == value ? value - rough : ALL(0);
    differences += difference;
    squares = fma(difference, difference, squares);
  }
  const lanes signed_variance = divide(fma(-differences, divide(differences, count), squares), count);
  const lanes variance = signed_variance < ALL(0) ? ALL(0) : signed_variance;
  return w->first == 1 ? square_root(variance) : variance;
}

// Of equally common values it gives the smallest. Each trip over the window counts the next larger value,
// until too few samples are left to win.
FUNCTION lanes majority(const Window* w) {
  lanes best = ALL(NAN), most = ALL(0), counted = ALL(NAN), spare = ALL(1);
  while (is_any_positive(spare)) {
    lanes next = ALL(INFINITY), count = ALL(0), left = ALL(0);
    FOR_EACH_TAP (w, dx, dy, dz) {
      const lanes value = at3(w, dx, dy, dz);
      const lanes candidate = value <= counted ? ALL(NAN) : value;
      left += candidate == candidate ? ALL(1) : ALL(0);
      count = candidate < next ? ALL(1) : candidate == next ? count + ALL(1) : count;
      next = candidate < next ? candidate : next;
    }
    best = count > most ? next + ALL(0) : best;
    most = count > most ? count : most;
    counted = next;
    spare = left - count - most;
  }
  return best;
}
