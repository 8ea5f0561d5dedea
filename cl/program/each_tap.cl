// For our own filters, which the references compile too: a loop over the pixels of the window.

#if defined(WIDTH) && WIDTH * HEIGHT * DEPTH * CHANNELS <= 81
#define UNROLL_TAPS UNROLL
#else
#define UNROLL_TAPS
#endif

#define FOR_EACH_OFFSET(w, d, axis) \
  UNROLL_TAPS                       \
  for (int d = -centre_along(w, axis); d < size_along(w, axis) - centre_along(w, axis); d++)
#define FOR_EACH_TAP(w, dx, dy, dz) \
  FOR_EACH_OFFSET(w, dz, 2)         \
  FOR_EACH_OFFSET(w, dy, 1)         \
  FOR_EACH_OFFSET(w, dx, 0)         \
  if (in_window3(w, dx, dy, dz))
