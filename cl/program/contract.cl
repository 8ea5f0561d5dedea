// What a filter may call, as docs/your-own-filter.md describes it. These names are public for good, and
// lib/lowering/user_source.cpp lists them. In a user's filter `lanes` is `real`; ours also run on vectors.

FUNCTION int radius_x(const Window* w) { return size_along(w, 0) / 2; }
FUNCTION int radius_y(const Window* w) { return size_along(w, 1) / 2; }
FUNCTION int radius_z(const Window* w) { return size_along(w, 2) / 2; }
FUNCTION bool in_window(const Window* w, int dx, int dy) { return covers(w, dx, dy, 0); }
FUNCTION bool in_window3(const Window* w, int dx, int dy, int dz) { return covers(w, dx, dy, dz); }

FUNCTION long position_x(const Window* w) { return position_along(w, 0); }
FUNCTION long position_y(const Window* w) { return position_along(w, 1); }
FUNCTION long position_z(const Window* w) { return position_along(w, 2); }
FUNCTION long image_width(const Window* w) { return w->clfilter_taps.geometry.whole[0]; }
FUNCTION long image_height(const Window* w) { return w->clfilter_taps.geometry.whole[1]; }
FUNCTION long image_depth(const Window* w) { return w->clfilter_taps.geometry.whole[2]; }

// Without an alpha that is only copied.
FUNCTION int channels(const Window* w) {
  return all_channels(w) - KEEPS_ALPHA - (ADDS_CHANNELS ? w->clfilter_taps.geometry.unseen_channels : 0);
}
FUNCTION int channel(const Window* w) {
  return CHANNELS_APART ? w->clfilter_taps.frame % all_channels(w) : w->clfilter_taps.x % CHANNELS;
}

FUNCTION lanes tap(const Window* w, int input, int dx, int dy, int dz, int c) {
  if ((uint)c >= all_channels(w)) return ALL(NAN);
  if (LANES == 1 || CHANNELS == 1) return tap_beside(w, input, dx, dy, dz, c - channel(w));
  lanes value = ALL(0);
  UNROLL
  for (int own = 0; own < CHANNELS; own++)
    value = channels_from(w->clfilter_taps.x, CHANNELS) == ALL(own)
                ? tap_beside(w, input, dx, dy, dz, c - own)
                : value;
  return value;
}

FUNCTION lanes at(const Window* w, int dx, int dy) { return tap_beside(w, 0, dx, dy, 0, 0); }
FUNCTION lanes at3(const Window* w, int dx, int dy, int dz) { return tap_beside(w, 0, dx, dy, dz, 0); }
FUNCTION lanes at_channel(const Window* w, int dx, int dy, int c) { return tap(w, 0, dx, dy, 0, c); }
FUNCTION lanes at_input(const Window* w, int input, int dx, int dy) {
  return tap_beside(w, input, dx, dy, 0, 0);
}
