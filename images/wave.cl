// One step of the wave equation, from the field now and, as the second input, one step before.
// `speed` is in pixels a step, and must stay below 0.7.
//
//     clfilter now.npy next.npy --program wave.cl --with before.npy --border zero
#pragma clfilter window 3
#pragma clfilter inputs 2
#pragma clfilter parameter speed 0.5

real filter(const Window* w) {
  const real now = at(w, 0, 0);
  const real curvature = at(w, -1, 0) + at(w, 1, 0) + at(w, 0, -1) + at(w, 0, 1) - 4 * now;
  return 2 * now - at_input(w, 1, 0, 0) + w->speed * w->speed * curvature;
}
