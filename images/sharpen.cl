// Sharpens: adds the difference between a pixel and its four neighbours.
#pragma clfilter window 3
#pragma clfilter parameter amount 0.5

real filter(const Window* w) {
  const real centre = at(w, 0, 0);
  const real neighbours = at(w, -1, 0) + at(w, 1, 0) + at(w, 0, -1) + at(w, 0, 1);
  return centre + w->amount * (4 * centre - neighbours);
}
