// One step of Perona and Malik's diffusion (1990), which smooths differences below `edge` and keeps larger
// ones.
//
//     clfilter noisy.png smooth.png --program perona_malik.cl --steps 20 --set edge=15
#pragma clfilter window 3
#pragma clfilter parameter edge 15
#pragma clfilter parameter rate 0.2

real flow_from(const Window* w, int dx, int dy) {
  const real difference = at(w, dx, dy) - at(w, 0, 0);
  if (isnan(difference)) return 0;  // A missing sample
  const real ratio = divide(difference, w->edge);
  return difference * exponential(-ratio * ratio);
}

real filter(const Window* w) {
  return at(w, 0, 0) +
         w->rate * (flow_from(w, -1, 0) + flow_from(w, 1, 0) + flow_from(w, 0, -1) + flow_from(w, 0, 1));
}
